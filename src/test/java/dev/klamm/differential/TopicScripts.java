package dev.klamm.differential;

import java.util.List;

/** Cluster metadata, and the creation, growth, reassignment and deletion of topics. */
final class TopicScripts {
    private static final String ONE = "NumPartitions: 1, ReplicationFactor: 1";
    private static final String PLACED = "NumPartitions: -1, ReplicationFactor: -1, Assignments: ";

    private TopicScripts() {}

    static void describing(ScriptRun c) {
        ScriptTopic topic = ScriptTopic.create(c, "shown~", 2);
        c.ask("a greeting", "ApiVersions", "ClientSoftwareName: 'test', ClientSoftwareVersion: '1.0'");
        c.forget("ApiKeys");
        c.ask("a malformed name", "ApiVersions", "ClientSoftwareName: 'a b', ClientSoftwareVersion: '1.0'");
        c.forget("ApiKeys");
        String noCreation = "AllowAutoTopicCreation: false, ";
        c.ask("a topic", "Metadata", "Topics: [{Name: 'shown~'}]");
        c.ask("a topic twice", "Metadata", "Topics: [{Name: 'shown~'}, {Name: 'shown~'}]");
        c.ask("an empty list", "Metadata", "Topics: []");
        c.ask("a null list", "Metadata", "Topics: null");
        c.ask("illegal names", "Metadata", "Topics: [{Name: 'a b'}, {Name: ''}, {Name: '..'}]");
        c.ask(
                "what is allowed",
                "Metadata",
                "Topics: [{Name: 'shown~'}], IncludeClusterAuthorizedOperations: true, IncludeTopicAuthorizedOperations: true");
        if (c.version("Metadata") >= 4) {
            c.ask(
                    "missing topics",
                    "Metadata",
                    noCreation + "Topics: [{Name: 'missing'}, {Name: 'a b'}], IncludeTopicAuthorizedOperations: true");
        }
        if (c.version("Metadata") >= 10) {
            c.ask("an id", "Metadata", noCreation + "Topics: [{Name: null, TopicId: ?}]", topic.id());
            c.ask(
                    "a missing id",
                    "Metadata",
                    noCreation + "Topics: [{Name: null, TopicId: ?}]",
                    ScriptTopic.MISSING.id());
            c.ask(
                    "an id and another name",
                    "Metadata",
                    noCreation + "Topics: [{Name: '', TopicId: ?}, {Name: 'missing'}]",
                    topic.id());
        }
        c.ask("a topic to be created", "Metadata", "Topics: [{Name: 'auto~'}]");
        ScriptTopic.await(c, "auto~", 1);
        c.ask("a topic that was created", "Metadata", "Topics: [{Name: 'auto~'}]");
        c.ask("the brokers", "DescribeCluster", "IncludeClusterAuthorizedOperations: true");
        c.ask("the controllers", "DescribeCluster", "EndpointType: 2");
        c.ask("an unknown kind of endpoint", "DescribeCluster", "EndpointType: 9");
        if (c.shares("DescribeTopicPartitions")) {
            String both = "Topics: [{Name: 'shown~'}, {Name: 'auto~'}]";
            c.ask("topics", "DescribeTopicPartitions", "Topics: [{Name: 'shown~'}, {Name: 'missing'}, {Name: 'a b'}]");
            c.ask("a first page", "DescribeTopicPartitions", both + ", ResponsePartitionLimit: 2");
            c.ask(
                    "a next page",
                    "DescribeTopicPartitions",
                    both + ", Cursor: {TopicName: 'shown~', PartitionIndex: 1}");
            c.ask("a cursor outside the list", "DescribeTopicPartitions", both + ", Cursor: {TopicName: 'other'}");
            c.ask(
                    "a negative cursor",
                    "DescribeTopicPartitions",
                    both + ", Cursor: {TopicName: 'shown~', PartitionIndex: -1}");
        }
    }

    static void creating(ScriptRun c) {
        create(
                c,
                "a topic",
                "Name: 'made.a~', NumPartitions: 2, ReplicationFactor: 1, Configs: [{Name: 'retention.ms', Value: '5000'}]");
        ScriptTopic.await(c, "made.a~", 2);
        create(c, "a topic that exists", "Name: 'made.a~', " + ONE);
        create(c, "a name that collides", "Name: 'made_a~', " + ONE);
        create(c, "the defaults", "Name: 'default~', NumPartitions: -1, ReplicationFactor: -1");
        create(c, "a placement", "Name: 'placed~', " + PLACED + "[{PartitionIndex: 0, BrokerIds: [1]}]");
        for (String name : List.of("", ".", "a b", "x".repeat(250))) {
            create(c, "an illegal name", "Name: '" + name + "', " + ONE);
        }
        for (String shape : List.of(
                "NumPartitions: 0, ReplicationFactor: 1",
                "NumPartitions: -2, ReplicationFactor: 1",
                "NumPartitions: 1, ReplicationFactor: 0",
                "NumPartitions: 1, ReplicationFactor: 2",
                ONE + ", Assignments: [{BrokerIds: [1]}]")) {
            create(c, shape, "Name: 'refused~', " + shape);
        }
        for (String placement : List.of(
                "[{BrokerIds: [1, 1]}]",
                "[{BrokerIds: []}]",
                "[{PartitionIndex: 1, BrokerIds: [1]}]",
                "[{BrokerIds: [1]}, {PartitionIndex: 1, BrokerIds: [1, 2]}]",
                "[{BrokerIds: [7]}]",
                "[{BrokerIds: [-1]}]")) {
            validate(c, "placed on " + placement, "Name: 'refused~', " + PLACED + placement);
        }
        for (String setting : List.of("no.such.key=1", "retention.ms=soon", "retention.ms", "cleanup.policy=shred")) {
            c.ask(
                    setting,
                    "CreateTopics",
                    "Topics: [{Name: 'refused~', " + ONE + ", Configs: ?}]",
                    ScriptTopic.configs(setting));
        }
        c.ask("a name twice", "CreateTopics", "Topics: [{Name: 'twice~', " + ONE + "}, {Name: 'twice~', " + ONE + "}]");
        c.ask("nothing", "CreateTopics", "Topics: []");
        validate(c, "a trial", "Name: 'tried~', " + ONE);
        validate(c, "a trial of a topic that exists", "Name: 'made.a~', " + ONE);
    }

    static void growing(ScriptRun c) {
        ScriptTopic.create(c, "grown~", 1);
        grow(c, "more", "Name: 'grown~', Count: 2, Assignments: null");
        ScriptTopic.await(c, "grown~", 2);
        for (String change : List.of(
                "Count: 2, Assignments: null",
                "Count: 1, Assignments: null",
                "Count: -1, Assignments: null",
                "Count: 3, Assignments: []",
                "Count: 3, Assignments: [{BrokerIds: [7]}]",
                "Count: 3, Assignments: [{BrokerIds: [1, 1]}]",
                "Count: 3, Assignments: [{BrokerIds: []}]",
                "Count: 4, Assignments: [{BrokerIds: [1]}]",
                "Count: 3, Assignments: [{BrokerIds: [1]}]")) {
            grow(c, change, "Name: 'grown~', " + change);
        }
        ScriptTopic.await(c, "grown~", 3);
        grow(c, "a missing topic", "Name: 'missing', Count: 2, Assignments: null");
        grow(
                c,
                "a name twice",
                "Name: 'grown~', Count: 4, Assignments: null}, {Name: 'grown~', Count: 5, Assignments: null");
        for (String name : List.of("grown~", "__consumer_offsets")) {
            c.ask(
                    "a trial on " + name,
                    "CreatePartitions",
                    "ValidateOnly: true, TimeoutMs: 30000, Topics: [{Name: ?, Count: 9, Assignments: null}]",
                    name);
        }
    }

    static void deleting(ScriptRun c) {
        String byName = "TimeoutMs: 30000, TopicNames: [?], Topics: [{Name: ?}]";
        ScriptTopic.create(c, "doomed~", 1);
        for (String name : List.of("doomed~", "missing", "a b")) {
            c.ask(name, "DeleteTopics", byName, name, name);
        }
        c.ask(
                "a name twice",
                "DeleteTopics",
                "TimeoutMs: 30000, TopicNames: ['missing', 'missing'], Topics: [{Name: 'missing'}, {Name: 'missing'}]");
        c.ask("nothing", "DeleteTopics", "TimeoutMs: 30000");
        if (c.version("DeleteTopics") >= 6) {
            ScriptTopic topic = ScriptTopic.create(c, "known~", 1);
            c.ask(
                    "a name and an id",
                    "DeleteTopics",
                    "TimeoutMs: 30000, Topics: [{Name: 'known~', TopicId: ?}]",
                    topic.id());
            c.ask("neither name nor id", "DeleteTopics", "TimeoutMs: 30000, Topics: [{}]");
            c.ask("a missing id", "DeleteTopics", "TimeoutMs: 30000, Topics: [{TopicId: ?}]", ScriptTopic.MISSING.id());
            c.ask("an id", "DeleteTopics", "TimeoutMs: 30000, Topics: [{TopicId: ?}]", topic.id());
        }
    }

    static void movingAndElecting(ScriptRun c) {
        ScriptTopic.create(c, "moved~", 1);
        for (String move : List.of(
                "Replicas: null",
                "Replicas: []",
                "Replicas: [7]",
                "Replicas: [1, 1]",
                "Replicas: [-1]",
                "PartitionIndex: 1, Replicas: [1]",
                "PartitionIndex: 1, Replicas: null",
                "Replicas: [1]")) {
            c.ask(move, "AlterPartitionReassignments", "Topics: [{Name: 'moved~', Partitions: [{" + move + "}]}]");
        }
        c.ask(
                "a missing topic",
                "AlterPartitionReassignments",
                "Topics: [{Name: 'missing', Partitions: [{Replicas: [1]}]}]");
        c.ask("nothing", "AlterPartitionReassignments", "Topics: []");
        c.await(response -> response.all("Name").isEmpty(), "ListPartitionReassignments", 0, "Topics: null");
        c.ask("all", "ListPartitionReassignments", "Topics: null");
        c.ask(
                "some",
                "ListPartitionReassignments",
                "Topics: [{Name: 'moved~', PartitionIndexes: [0, 1]}, {Name: 'missing', PartitionIndexes: [0]}]");
        for (int type = 0; type <= 2; type++) {
            c.ask(
                    "type " + type,
                    "ElectLeaders",
                    "ElectionType: ?, TopicPartitions: [{Topic: 'moved~', Partitions: [0, 1]}, {Topic: 'missing', Partitions: [0]}]",
                    type);
        }
        c.ask("all", "ElectLeaders", "TopicPartitions: null");
        c.ask("none", "ElectLeaders", "TopicPartitions: []");
    }

    static void logDirectories(ScriptRun c) {
        ScriptTopic topic = ScriptTopic.create(c, "stored~", 1);
        FetchScripts.append(c, topic, 0, SampleBatches.of(2, "none", SampleBatches.some(3)));
        String move = "Dirs: [{Path: ?, Topics: [{Name: ?, Partitions: [?]}]}]";
        String describe = "Topics: [{Topic: 'stored~', Partitions: [0, 1]}, {Topic: 'missing', Partitions: [0]}]";
        c.ask("to a directory", "AlterReplicaLogDirs", move, c.logDir("two"), "stored~", 0);
        c.await(
                response -> response.all("IsFutureKey").equals(List.of(false)) && holds(response, c.logDir("two")),
                "DescribeLogDirs",
                2,
                describe);
        c.ask("to where it is", "AlterReplicaLogDirs", move, c.logDir("two"), "stored~", 0);
        c.ask("to an unknown directory", "AlterReplicaLogDirs", move, c.logDir("three"), "stored~", 0);
        c.ask("to a relative path", "AlterReplicaLogDirs", move, "two", "stored~", 0);
        c.ask("a missing partition", "AlterReplicaLogDirs", move, c.logDir("one"), "stored~", 1);
        c.ask("a missing topic", "AlterReplicaLogDirs", move, c.logDir("one"), "missing", 0);
        c.ask("some", "DescribeLogDirs", describe);
        c.ask("none", "DescribeLogDirs", "Topics: []");
    }

    private static boolean holds(DecodedResponse directories, String path) {
        int place = directories.all("LogDir").indexOf(path);
        return directories.all("Topics").get(place).toString().contains("IsFutureKey");
    }

    private static void create(ScriptRun c, String label, String topic) {
        c.ask(label, "CreateTopics", "Topics: [{" + topic + "}]");
    }

    private static void validate(ScriptRun c, String label, String topic) {
        if (c.version("CreateTopics") >= 1) {
            c.ask(label, "CreateTopics", "validateOnly: true, Topics: [{" + topic + "}]");
        }
    }

    private static void grow(ScriptRun c, String label, String topic) {
        c.ask(label, "CreatePartitions", "TimeoutMs: 30000, Topics: [{" + topic + "}]");
    }
}
