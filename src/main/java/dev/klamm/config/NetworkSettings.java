package dev.klamm.config;

import static dev.klamm.config.ValueType.STRING;
import static dev.klamm.config.ValueType.anyLong;
import static dev.klamm.config.ValueType.intFrom;
import static dev.klamm.config.ValueType.longFrom;
import static dev.klamm.config.ValueType.oneOf;

/** Listeners, sockets and request sizes. A part of {@link Settings}; see also {@link LimitSettings}. */
interface NetworkSettings {
    Setting<String> LISTENERS = Setting.of(
            "listeners",
            STRING,
            "PLAINTEXT://127.0.0.1:9092",
            "Where to listen, as NAME://host:port,... An empty host means every interface, and port 0 a free port.");
    Setting<String> ADVERTISED_LISTENERS = Setting.optional(
            "advertised.listeners",
            STRING,
            "The addresses that clients and other brokers are told to use. By default, the listeners.");
    Setting<String> LISTENER_SECURITY_PROTOCOL_MAP = Setting.of(
            "listener.security.protocol.map",
            STRING,
            "PLAINTEXT:PLAINTEXT,SSL:SSL,SASL_PLAINTEXT:SASL_PLAINTEXT,SASL_SSL:SASL_SSL",
            "The protocol of each listener, as NAME:PROTOCOL,...");
    Setting<String> INTER_BROKER_LISTENER_NAME = Setting.optional(
            "inter.broker.listener.name",
            STRING,
            "The listener on which brokers reach each other. By default, the one named after "
                    + "security.inter.broker.protocol, or the only one.");
    Setting<String> SECURITY_INTER_BROKER_PROTOCOL = Setting.of(
            "security.inter.broker.protocol",
            oneOf("PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"),
            "PLAINTEXT",
            "Names the inter-broker listener where inter.broker.listener.name is not set.");
    Setting<Integer> SOCKET_SEND_BUFFER_BYTES = Setting.of(
            "socket.send.buffer.bytes",
            intFrom(-1),
            -1,
            "The send buffer of each connection. With -1, the system fits it to the link, where Kafka's 102400 slows a"
                    + " distant consumer.");
    Setting<Integer> SOCKET_RECEIVE_BUFFER_BYTES = Setting.of(
            "socket.receive.buffer.bytes",
            intFrom(-1),
            102_400,
            "The receive buffer of each connection. With -1, the system decides.");
    Setting<Integer> SOCKET_LISTEN_BACKLOG_SIZE = Setting.of(
            "socket.listen.backlog.size",
            intFrom(1),
            4096,
            "How many connections may wait to be accepted. A client that finds no room tries again after a second.");
    Setting<Integer> SOCKET_REQUEST_MAX_BYTES = Setting.of(
            "socket.request.max.bytes",
            intFrom(1),
            104_857_600,
            "The largest request, and at most a quarter of the JVM's direct memory. A larger one closes its connection.");
    Setting<Long> SOCKET_CONNECTION_SETUP_TIMEOUT_MS = Setting.of(
            "socket.connection.setup.timeout.ms",
            longFrom(1),
            10_000L,
            "How long a connection to another broker may take to open.");
    Setting<Long> QUEUED_MAX_REQUEST_BYTES = Setting.of(
            "queued.max.request.bytes",
            longFrom(-1),
            268_435_456L,
            "The bytes of requests that may be in memory before reading from clients pauses. With -1, no limit.");
    Setting<Long> CONNECTIONS_MAX_IDLE_MS = Setting.of(
            "connections.max.idle.ms",
            anyLong(),
            600_000L,
            "How long a connection may be idle before it is closed. If negative, for ever.");
    Setting<Integer> FETCH_MAX_BYTES = Setting.of(
            "fetch.max.bytes",
            intFrom(1024),
            57_671_680,
            "The most bytes of records in one fetch response. A first batch that is larger is still sent.");
    Setting<Integer> MAX_INCREMENTAL_FETCH_SESSION_CACHE_SLOTS = Setting.of(
            "max.incremental.fetch.session.cache.slots", intFrom(0), 1000, "How many fetch sessions the broker keeps.");
    Setting<Integer> MAX_REQUEST_PARTITION_SIZE_LIMIT = Setting.of(
            "max.request.partition.size.limit",
            intFrom(1),
            2000,
            "The most partitions in one page of DescribeTopicPartitions.");
}
