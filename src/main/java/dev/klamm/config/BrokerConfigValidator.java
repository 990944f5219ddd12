package dev.klamm.config;

import static dev.klamm.config.SettingAssignment.quote;

import java.util.List;

/** The rules that one setting's type cannot express. */
final class BrokerConfigValidator {
    private static final String CONNECT_FORM =
            "Write host:port,host:port and then any chroot once, as in zk1:2181,zk2:2181/klamm.";

    private BrokerConfigValidator() {}

    static void check(ParsedConfig config, List<EnsembleMember> ensemble) {
        checkBrokerId(config, ensemble);
        config.find(Settings.ZOOKEEPER_CONNECT).ifPresent(connect -> checkConnectString(config, connect));
        checkOneZooKeeper(config, ensemble);
        checkRetention(config);
        PerIpConnectionOverrides.check(config);
        if (config.get(Settings.REMOTE_LOG_STORAGE_SYSTEM_ENABLE) && !config.isSet(Settings.REMOTE_LOG_STORAGE_URI)) {
            throw config.refuse(
                    Settings.REMOTE_LOG_STORAGE_SYSTEM_ENABLE,
                    "asks for remote storage, but no store is named",
                    "Set remote.log.storage.uri to file:///path or s3://bucket/prefix.");
        }
        if (config.find(Settings.SCHEMA_REGISTRY_URL).orElse("").contains("@")) {
            throw new StartupException(
                    "schema.registry.url holds a login, which DescribeConfigs would show.",
                    "Move it to schema.registry.basic.auth.user.info.");
        }
        checkGroups(config);
        requireAtMost(config, Settings.REPLICA_FETCH_WAIT_MAX_MS, Settings.REPLICA_SOCKET_TIMEOUT_MS);
        requireAtMost(config, Settings.REPLICA_FETCH_WAIT_MAX_MS, Settings.REPLICA_LAG_TIME_MAX_MS);
        requireAtMost(config, Settings.LOG_CLEANER_MIN_COMPACTION_LAG_MS, Settings.LOG_CLEANER_MAX_COMPACTION_LAG_MS);
        if (config.isSet(Settings.QUEUED_MAX_REQUEST_BYTES) && config.get(Settings.QUEUED_MAX_REQUEST_BYTES) > 0) {
            requireAtMost(config, Settings.SOCKET_REQUEST_MAX_BYTES, Settings.QUEUED_MAX_REQUEST_BYTES);
        }
        if (config.get(Settings.COMPRESSION_GZIP_LEVEL) == 0) {
            throw config.refuse(Settings.COMPRESSION_GZIP_LEVEL, "is not valid", "It must be from 1 to 9, or -1.");
        }
    }

    private static void checkGroups(ParsedConfig config) {
        requireAtMost(config, Settings.GROUP_MIN_SESSION_TIMEOUT_MS, Settings.GROUP_MAX_SESSION_TIMEOUT_MS);
        requireAtMost(
                config, Settings.GROUP_CONSUMER_HEARTBEAT_INTERVAL_MS, Settings.GROUP_CONSUMER_SESSION_TIMEOUT_MS);
        requireBelow(config, Settings.GROUP_SHARE_HEARTBEAT_INTERVAL_MS, Settings.GROUP_SHARE_SESSION_TIMEOUT_MS);
        requireBelow(config, Settings.GROUP_STREAMS_HEARTBEAT_INTERVAL_MS, Settings.GROUP_STREAMS_SESSION_TIMEOUT_MS);
        if (config.get(Settings.GROUP_CONSUMER_ASSIGNORS).isEmpty()) {
            throw config.refuse(Settings.GROUP_CONSUMER_ASSIGNORS, "is empty", "Name uniform, range or both.");
        }
        // The bounds are for groups' own values, and not for the broker's. One that is not set gives way to the other.
        for (PerGroupSetting<?> bounded : PerGroupSettings.all()) {
            Setting<Integer> min = bounded.min();
            Setting<Integer> max = bounded.max();
            if (min != null && max != null && config.isSet(min) && config.isSet(max)) {
                requireAtMost(config, min, max);
            }
        }
    }

    private static void checkBrokerId(ParsedConfig config, List<EnsembleMember> ensemble) {
        int id = config.get(Settings.BROKER_ID);
        boolean mayDraw = config.get(Settings.BROKER_ID_GENERATION_ENABLE);
        if (mayDraw && id > config.get(Settings.RESERVED_BROKER_MAX_ID)) {
            throw config.refuse(
                    Settings.BROKER_ID,
                    "lies among the ids that brokers draw for themselves",
                    "Raise reserved.broker.max.id, or set broker.id.generation.enable to false.");
        }
        if (id < 0 && !mayDraw) {
            throw config.refuse(
                    Settings.BROKER_ID,
                    "is no id, and broker.id.generation.enable forbids drawing one",
                    "Set broker.id to a number that no other broker has.");
        }
        if (id < 0 && !ensemble.isEmpty()) {
            throw config.refuse(
                    Settings.BROKER_ID,
                    "does not say whether this broker is among zookeeper.embedded.servers",
                    "Set broker.id on every broker of a cluster with an embedded ensemble.");
        }
    }

    private static void checkConnectString(ParsedConfig config, String connect) {
        int slash = connect.indexOf('/');
        String chroot = slash < 0 ? "/" : connect.substring(slash);
        if (!chroot.matches("/|(/(?!\\.{1,2}(/|$))[^/,\\s\\p{Cc}]+)+")) {
            throw config.refuse(
                    Settings.ZOOKEEPER_CONNECT,
                    "has the chroot " + quote(chroot) + ", which is not a path in ZooKeeper",
                    CONNECT_FORM);
        }
        for (String part : (slash < 0 ? connect : connect.substring(0, slash)).split(",", -1)) {
            String server = part.strip();
            // ZooKeeper's client fills in a missing port.
            boolean valid = HostAndPort.parse(server)
                    .or(() -> HostAndPort.parse(server + ":2181"))
                    .filter(address -> !address.host().isEmpty() && address.port() > 0)
                    .isPresent();
            if (!valid) {
                throw config.refuse(
                        Settings.ZOOKEEPER_CONNECT, "has " + quote(server) + ", which is not a server", CONNECT_FORM);
            }
        }
    }

    private static void checkOneZooKeeper(ParsedConfig config, List<EnsembleMember> ensemble) {
        if (!ensemble.isEmpty() && config.isSet(Settings.ZOOKEEPER_CONNECT)) {
            throw config.refuse(
                    Settings.ZOOKEEPER_EMBEDDED_SERVERS,
                    "is set together with zookeeper.connect",
                    "Keep the first for an embedded ensemble, or the second for an external one.");
        }
        if (!ensemble.isEmpty() && config.get(Settings.ZOOKEEPER_EMBEDDED_PORT) != 0) {
            throw config.refuse(
                    Settings.ZOOKEEPER_EMBEDDED_PORT,
                    "is set together with zookeeper.embedded.servers",
                    "Remove it: each member's ports are in the list.");
        }
    }

    /** As a default for every topic, 0 would delete all records at once, and is more likely meant as "no limit". */
    private static void checkRetention(ParsedConfig config) {
        Setting<? extends Number> retention = Settings.LOG_RETENTION_HOURS;
        if (config.isSet(Settings.LOG_RETENTION_MS)) {
            retention = Settings.LOG_RETENTION_MS;
        } else if (config.isSet(Settings.LOG_RETENTION_MINUTES)) {
            retention = Settings.LOG_RETENTION_MINUTES;
        }
        if (config.get(retention).longValue() == 0) {
            throw config.refuse(
                    retention, "would keep no record", "Set it to 1 or more, or to -1 to keep records for ever.");
        }
    }

    private static void requireBelow(ParsedConfig config, Setting<Integer> low, Setting<Integer> high) {
        if (config.get(low) >= config.get(high)) {
            throw config.refuse(low, "is not below " + high, "Lower the first or raise the second.");
        }
    }

    private static void requireAtMost(
            ParsedConfig config, Setting<? extends Number> low, Setting<? extends Number> high) {
        if (config.get(low).longValue() > config.get(high).longValue()) {
            throw config.refuse(
                    low,
                    "is greater than " + high + (config.isProvided(high) ? "" : ", which is " + config.get(high)),
                    "Lower the first or raise the second.");
        }
    }
}
