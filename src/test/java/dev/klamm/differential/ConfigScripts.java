package dev.klamm.differential;

import java.util.List;

/** The settings of topics and brokers, and quotas. */
final class ConfigScripts {
    private static final int TOPIC = 2;
    private static final int BROKER = 4;
    private static final int LOGGER = 8;
    private static final List<String> OPERATIONS =
            List.of("set", "delete", "append", "subtract", "unknown operation on");
    private static final List<String> VALUES = List.of(
            "retention.ms=-2",
            "retention.ms= 5 ",
            "retention.ms=",
            "retention.ms=1.5",
            "retention.ms",
            "retention.bytes=-7",
            "segment.bytes=13",
            "segment.bytes=1000",
            "segment.bytes=4294967296",
            "segment.ms=0",
            "segment.index.bytes=3",
            "segment.jitter.ms=-1",
            "flush.messages=0",
            "flush.ms=-1",
            "max.message.bytes=-1",
            "min.insync.replicas=0",
            "min.cleanable.dirty.ratio=1.5",
            "cleanup.policy=",
            "cleanup.policy=compact, delete",
            "cleanup.policy=delete,delete",
            "cleanup.policy=COMPACT",
            "compression.type=GZIP",
            "compression.type=uncompressed",
            "compression.gzip.level=0",
            "compression.zstd.level=23",
            "compression.lz4.level=18",
            "preallocate=TRUE",
            "preallocate=yes",
            "message.timestamp.type=createtime",
            "max.compaction.lag.ms=0",
            "delete.retention.ms=-1",
            "leader.replication.throttled.replicas=*",
            "leader.replication.throttled.replicas=0:1,1:1",
            "leader.replication.throttled.replicas=0",
            "message.format.version=3.0",
            "message.format.version=zero",
            "message.downconversion.enable=false",
            "remote.storage.enable=true",
            "local.retention.ms=-3",
            "no.such.key=1");

    private ConfigScripts() {}

    static void describing(ScriptRun c) {
        ScriptTopic.create(c, "set~", 1, "retention.ms=5000", "cleanup.policy=compact,delete");
        describe(c, "a topic", TOPIC, "set~", null);
        describe(c, "some keys", TOPIC, "set~", List.of("retention.ms", "no.such.key"));
        describe(c, "no keys", TOPIC, "set~", List.of());
        describe(c, "a missing topic", TOPIC, "missing", null);
        describe(c, "an illegal name", TOPIC, "a b", null);
        describe(
                c,
                "the broker",
                BROKER,
                "1",
                List.of(
                        "broker.id",
                        "log.retention.ms",
                        "log.retention.hours",
                        "message.max.bytes",
                        "num.partitions",
                        "auto.create.topics.enable",
                        "default.replication.factor",
                        "min.insync.replicas",
                        "log.cleanup.policy",
                        "ssl.key.password",
                        "transaction.max.timeout.ms"));
        describe(c, "all brokers", BROKER, "", null);
        describe(c, "another broker", BROKER, "2", null);
        describe(c, "a broker that is no number", BROKER, "one", null);
        describe(c, "another broker's loggers", LOGGER, "2", null);
        describe(c, "the loggers of no broker", LOGGER, "", null);
        describe(c, "an unknown type", 3, "x", null);
        c.ask(
                "without synonyms",
                "DescribeConfigs",
                "Resources: [{ResourceType: 2, ResourceName: 'set~', ConfigurationKeys: ['retention.ms']}]");
        if (c.shares("ListConfigResources")) {
            for (String types : List.of("[2]", "[4, 8]", "[16]", "[3]")) {
                c.ask("types " + types, "ListConfigResources", "ResourceTypes: " + types);
            }
        }
    }

    static void altering(ScriptRun c) {
        ScriptTopic.create(c, "altered~", 1, "retention.ms=5000");
        replace(c, "a topic", TOPIC, "altered~", false, "segment.ms=7000000");
        awaitValue(c, TOPIC, "altered~", "segment.ms", "7000000");
        edit(c, TOPIC, "altered~", 2, "cleanup.policy=compact");
        awaitValue(c, TOPIC, "altered~", "cleanup.policy", "delete,compact");
        edit(c, TOPIC, "altered~", 3, "cleanup.policy=delete");
        awaitValue(c, TOPIC, "altered~", "cleanup.policy", "compact");
        describe(c, "altered settings", TOPIC, "altered~", List.of("retention.ms", "segment.ms", "cleanup.policy"));
        for (String setting : VALUES) {
            replace(c, setting, TOPIC, "altered~", true, setting);
        }
        replace(
                c,
                "lags that contradict",
                TOPIC,
                "altered~",
                true,
                "min.compaction.lag.ms=9",
                "max.compaction.lag.ms=5");
        replace(c, "a key twice", TOPIC, "altered~", true, "retention.ms=1", "retention.ms=2");
        replace(c, "a missing topic", TOPIC, "missing", false, "retention.ms=1");
        replace(c, "an illegal name", TOPIC, "a b", false, "retention.ms=1");
        replace(c, "a topic without a name", TOPIC, "", false, "retention.ms=1");
        replace(c, "an unknown type", 3, "x", false, "retention.ms=1");
        replace(c, "loggers", LOGGER, "1", false, "root=WARN");
        replace(c, "another broker", BROKER, "2", true, "message.max.bytes=5000");
        for (String setting : List.of(
                "message.max.bytes=5000",
                "message.max.bytes=big",
                "broker.id=2",
                "no.such.key=1",
                "num.io.threads=9")) {
            replace(c, "a broker's " + setting, BROKER, "1", true, setting);
        }
        for (int operation = 0; operation < OPERATIONS.size(); operation++) {
            for (String setting : List.of("retention.ms=1", "retention.ms", "no.such.key=1", "cleanup.policy=shred")) {
                edit(c, TOPIC, "altered~", operation, setting);
            }
        }
        edit(c, TOPIC, "missing", 0, "retention.ms=1");
        edit(c, BROKER, "2", 0, "message.max.bytes=5000");
        edit(c, BROKER, "", 0, "broker.id=2");
        edit(c, LOGGER, "1", 0, "no.such.logger=INFO");
        edit(c, LOGGER, "1", 0, "root=LOUD");
        edit(c, LOGGER, "1", 1, "root");
        edit(c, LOGGER, "1", 2, "root=INFO");
        c.ask(
                "a key twice",
                "IncrementalAlterConfigs",
                "Resources: [{ResourceType: 2, ResourceName: 'altered~', Configs: ?}]",
                ScriptTopic.configs("segment.ms=1", "segment.ms=2"));
    }

    static void layering(ScriptRun c) {
        String key = "log.cleaner.delete.retention.ms";
        ScriptTopic.create(c, "layered~", 1);
        edit(c, BROKER, "", 0, key + "=1111");
        awaitValue(c, BROKER, "1", key, "1111");
        describe(c, "a default for all brokers", BROKER, "", null);
        edit(c, BROKER, "1", 0, key + "=2222");
        awaitValue(c, BROKER, "1", key, "2222");
        awaitValue(c, TOPIC, "layered~", "delete.retention.ms", "2222");
        describe(c, "a broker's layers", BROKER, "1", List.of(key));
        describe(c, "a topic's layers", TOPIC, "layered~", List.of("delete.retention.ms"));
        edit(c, BROKER, "", 1, key);
        edit(c, BROKER, "1", 1, key);
        awaitValue(c, BROKER, "1", key, "86400000");
    }

    static void quotas(ScriptRun c) {
        String user = "{EntityType: 'user', EntityName: 'ann~'}";
        String client = "{EntityType: 'client-id', EntityName: 'app/1~'}";
        String rate = "{Key: 'producer_byte_rate', Value: 1000000}";
        quota(c, user, rate);
        quota(c, user + ", " + client, rate + ", {Key: 'request_percentage', Value: 12.5}");
        quota(c, user + ", {EntityType: 'client-id', EntityName: null}", rate);
        c.await(
                response -> response.all("Entity").size() == 3,
                "DescribeClientQuotas",
                1,
                "Components: [{EntityType: 'user', Match: 'ann~'}]");
        for (String entity : List.of(
                "",
                user + ", " + user,
                "{EntityType: 'planet', EntityName: 'x'}",
                "{EntityType: 'user', EntityName: ''}",
                "{EntityType: 'ip', EntityName: '192.0.2.1'}",
                "{EntityType: 'ip', EntityName: '192.0.2.1'}, " + user)) {
            quota(c, entity, rate);
        }
        for (String change : List.of(
                "{Key: 'speed', Value: 1}",
                "{Key: 'speed', Remove: true}",
                "{Key: 'producer_byte_rate', Value: 1.5}",
                "{Key: 'producer_byte_rate', Value: -1}",
                "{Key: 'producer_byte_rate', Value: 0}",
                "{Key: 'connection_creation_rate', Value: 5}",
                "{Key: 'controller_mutation_rate', Value: 5}",
                rate + ", " + rate,
                "")) {
            c.ask(
                    change,
                    "AlterClientQuotas",
                    "ValidateOnly: true, Entries: [{Entity: [" + client + "], Ops: [" + change + "]}]");
        }
        String ann = "{EntityType: 'user', Match: 'ann~'}";
        for (String filter : List.of(
                "",
                ann,
                ann + ", " + ann,
                ann + ", {EntityType: 'client-id', MatchType: 1, Match: null}",
                ann + ", {EntityType: 'client-id', MatchType: 2, Match: null}",
                ann + ", {EntityType: 'ip', MatchType: 2, Match: null}",
                "{EntityType: 'planet', Match: 'x'}",
                "{EntityType: '', Match: 'x'}",
                "{EntityType: 'user', Match: null}",
                "{EntityType: 'user', MatchType: 3}")) {
            c.ask("[" + filter + "]", "DescribeClientQuotas", "Components: [" + filter + "]");
            c.ask("strictly [" + filter + "]", "DescribeClientQuotas", "Strict: true, Components: [" + filter + "]");
        }
        quota(c, user, "{Key: 'producer_byte_rate', Remove: true}");
        c.await(response -> response.all("Entity").size() == 2, "DescribeClientQuotas", 1, "Components: [" + ann + "]");
    }

    private static void quota(ScriptRun c, String entity, String changes) {
        c.ask("[" + entity + "]", "AlterClientQuotas", "Entries: [{Entity: [" + entity + "], Ops: [" + changes + "]}]");
    }

    static void describe(ScriptRun c, String label, int type, String name, List<String> keys) {
        c.ask(
                label,
                "DescribeConfigs",
                "IncludeSynonyms: true, Resources: [{ResourceType: ?, ResourceName: ?, ConfigurationKeys: ?}]",
                type,
                name,
                keys);
    }

    static void replace(ScriptRun c, String label, int type, String name, boolean trial, String... settings) {
        c.ask(
                label,
                "AlterConfigs",
                "ValidateOnly: ?, Resources: [{ResourceType: ?, ResourceName: ?, Configs: ?}]",
                trial,
                type,
                name,
                ScriptTopic.configs(settings));
    }

    static void edit(ScriptRun c, int type, String name, int operation, String setting) {
        String[] parts = setting.split("=", 2);
        c.ask(
                OPERATIONS.get(operation) + " " + setting + " of '" + name + "'",
                "IncrementalAlterConfigs",
                "Resources: [{ResourceType: ?, ResourceName: ?, Configs: [{Name: ?, ConfigOperation: ?, Value: ?}]}]",
                type,
                name,
                parts[0],
                operation,
                parts.length > 1 ? parts[1] : null);
    }

    static void awaitValue(ScriptRun c, int type, String name, String key, String value) {
        c.await(
                response -> response.all("Value").contains(value),
                "DescribeConfigs",
                4,
                "Resources: [{ResourceType: ?, ResourceName: ?, ConfigurationKeys: [?]}]",
                type,
                name,
                key);
    }
}
