package dev.klamm.config;

import static dev.klamm.config.ValueType.STRING;
import static dev.klamm.config.ValueType.intFrom;
import static dev.klamm.config.ValueType.longFrom;

/** Limits that keep one client from exhausting a broker. A part of {@link Settings}. */
interface LimitSettings {
    Setting<Integer> MAX_CONNECTIONS = Setting.of(
            "max.connections",
            intFrom(0),
            Integer.MAX_VALUE,
            "The most connections, and never so many that the logs would be short of files. With the prefix "
                    + "listener.name.LISTENER., the most on that listener.");
    Setting<Integer> MAX_CONNECTIONS_PER_IP = Setting.of(
            "max.connections.per.ip", intFrom(0), Integer.MAX_VALUE, "The most connections from one address.");
    Setting<String> MAX_CONNECTIONS_PER_IP_OVERRIDES = Setting.of(
            "max.connections.per.ip.overrides",
            STRING,
            "",
            "Other limits for some addresses, as host:count,... Names are looked up once, at the start.");
    Setting<Integer> MAX_CONNECTION_CREATION_RATE = Setting.of(
            "max.connection.creation.rate",
            intFrom(0),
            Integer.MAX_VALUE,
            "The most new connections in a second. Further ones wait. With the prefix listener.name.LISTENER., the "
                    + "most on that listener.");
    Setting<Integer> CONNECTION_AUTHENTICATION_TIMEOUT_MS = Setting.of(
            "connection.authentication.timeout.ms",
            intFrom(1),
            30_000,
            "How long a new connection has for its TLS handshake and SASL login together, and an open one for a "
                    + "re-authentication.");
    Setting<Long> CONNECTIONS_MAX_STALLED_BYTES = Setting.of(
            "connections.max.stalled.bytes",
            longFrom(1),
            268_435_456L,
            "The memory for responses that clients do not read and for requests that cannot go on, and at most an "
                    + "eighth of the JVM's direct memory. Beyond it, the connections that tie up most are closed.");
    Setting<Integer> MAX_REQUEST_PARTITIONS = Setting.of(
            "max.request.partitions",
            intFrom(1),
            100_000,
            "The most partitions in a client's request or fetch session. More close the connection.");
    Setting<Integer> MAX_PARTITIONS = Setting.of(
            "max.partitions",
            intFrom(1),
            200_000,
            "The partitions in the cluster beyond which none is created, but for the internal topics.");
    Setting<Long> MAX_PRODUCER_IDS = Setting.dynamicOptional(
            "max.producer.ids",
            longFrom(1),
            "The producer ids on a broker, counted once in each replica, at which it refuses new producers. By"
                    + " default, one for each 3 KiB of heap above 32 MiB.");
    Setting<Long> MAX_TRANSACTIONAL_IDS = Setting.dynamicOptional(
            "max.transactional.ids",
            longFrom(1),
            "The transactional ids that a broker coordinates, at which it refuses new ones. By default, one for"
                    + " each 4 KiB of heap above 32 MiB, less the room for a failover.");
    Setting<Long> MAX_GROUPS = Setting.dynamicOptional(
            "max.groups",
            longFrom(1),
            "The groups that a broker coordinates, at which it refuses new ones. By default, one for each 2 KiB of"
                    + " heap above 32 MiB, less the room for a failover.");
    Setting<Long> MAX_GROUPS_BYTES = Setting.dynamicOptional(
            "max.groups.bytes",
            longFrom(1),
            "The estimated heap of a broker's groups and their offsets, at which it refuses new groups. By default,"
                    + " half of the heap above 32 MiB, less the room for a failover.");
    Setting<Long> MAX_SHARE_STATE_BYTES = Setting.dynamicOptional(
            "max.share.state.bytes",
            longFrom(1),
            "The estimated heap of the share partitions' state that a broker coordinates, at which it refuses new ones. By"
                    + " default, an eighth of the heap above 32 MiB, less the room for a failover.");
    Setting<Integer> QUOTA_WINDOW_NUM = Setting.of(
            "quota.window.num",
            intFrom(1),
            11,
            "A client that has been quiet may use the quota of this many windows, less one, at once.");
    Setting<Integer> QUOTA_WINDOW_SIZE_SECONDS =
            Setting.of("quota.window.size.seconds", intFrom(1), 1, "The length of a window of quota.window.num.");
}
