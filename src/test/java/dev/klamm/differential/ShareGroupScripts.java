package dev.klamm.differential;

import java.util.List;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.resource.ResourceType;

/** The members and the offsets of share groups. */
final class ShareGroupScripts {
    private static final String HEARTBEAT = "ShareGroupHeartbeat";
    private static final String DESCRIBE_OFFSETS = "DescribeShareGroupOffsets";
    private static final String ALTER = "AlterShareGroupOffsets";
    private static final String DELETE = "DeleteShareGroupOffsets";
    private static final String JOIN = "GroupId: 'group~', MemberId: ?, SubscribedTopicNames: ['jobs~']";
    private static final String BEAT = "GroupId: 'group~', MemberId: ?, MemberEpoch: ?";
    private static final String MOVE =
            "GroupId: ?, Topics: [{TopicName: ?, Partitions: [{PartitionIndex: ?, StartOffset: ?}]}]";
    private static final String CONSUMER =
            "GroupId: ?, MemberId: 'cat', RebalanceTimeoutMs: 1000, SubscribedTopicNames: [], TopicPartitions: []";

    private ShareGroupScripts() {}

    static void refusals(ScriptRun c) {
        awaitInCoordinator(c, ScriptTopic.create(c, "jobs~", 1));
        for (String flaw : List.of(
                "GroupId: ''",
                "GroupId: ' '",
                "SubscribedTopicNames: null",
                "SubscribedTopicNames: []",
                "RackId: ''",
                "MemberEpoch: -2",
                "MemberEpoch: -1",
                "MemberEpoch: 1")) {
            c.ask(flaw, HEARTBEAT, JOIN + ", " + flaw, "ann");
        }
        c.ask("no member id", HEARTBEAT, JOIN, "");
        c.ask("missing groups", "ShareGroupDescribe", "GroupIds: ['absent~', ''], IncludeAuthorizedOperations: true");
        c.arrange("JoinGroup", 3, GroupScripts.JOIN + ", GroupId: 'classic~'", "");
        c.arrange("ConsumerGroupHeartbeat", 1, CONSUMER, "left~");
        c.arrange("ConsumerGroupHeartbeat", 1, CONSUMER + ", MemberEpoch: -1", "left~");
        c.arrange(
                "OffsetCommit",
                8,
                "GroupId: 'simple~', Topics: [{Name: 'jobs~', Partitions: [{PartitionIndex: 0, CommittedOffset: 1}]}]");
        for (String other : List.of("classic~", "left~", "simple~")) {
            c.ask(other, HEARTBEAT, JOIN + ", GroupId: ?", "ann", other);
            c.ask(other, "ShareGroupDescribe", "GroupIds: [?]", other);
            c.ask(other, ALTER, MOVE, other, "jobs~", 0, 0);
        }
        c.ask("no group id", ALTER, MOVE, "", "jobs~", 0, 0);
        for (String other : List.of("classic~", "absent~", "")) {
            c.ask("all of '" + other + "'", DESCRIBE_OFFSETS, "Groups: [{GroupId: ?, Topics: null}]", other);
            c.ask(
                    "one of '" + other + "'",
                    DESCRIBE_OFFSETS,
                    "Groups: [{GroupId: ?, Topics: [{TopicName: 'jobs~', Partitions: [0]}]}]",
                    other);
            c.ask("'" + other + "'", DELETE, "GroupId: ?, Topics: [{TopicName: 'jobs~'}]", other);
        }
    }

    static void members(ScriptRun c) {
        ScriptTopic topic = ScriptTopic.create(c, "jobs~", 1);
        awaitInCoordinator(c, topic);
        long first = c.ask("a first member", HEARTBEAT, JOIN + ", RackId: 'east'", "ann")
                .number("MemberEpoch");
        long second = c.await(response -> !response.all("Partitions").isEmpty(), HEARTBEAT, 1, BEAT, "ann", first)
                .number("MemberEpoch");
        c.ask("no news", HEARTBEAT, BEAT, "ann", second);
        c.ask("a lost answer", HEARTBEAT, BEAT, "ann", first);
        c.ask("all fields", HEARTBEAT, JOIN + ", MemberEpoch: ?", "ann", second);
        look(c, "one member");
        c.ask("a future epoch", HEARTBEAT, BEAT, "ann", second + 5);
        c.ask("an unknown member", HEARTBEAT, BEAT, "nobody", second);
        c.ask("an unknown member that leaves", HEARTBEAT, BEAT, "nobody", -1);
        long third = c.ask("a second member", HEARTBEAT, JOIN, "bob").number("MemberEpoch");
        look(c, "two members");
        c.ask("the same partitions", HEARTBEAT, BEAT, "ann", second);
        c.ask("an old epoch", HEARTBEAT, BEAT, "ann", first);
        c.ask("a second join", HEARTBEAT, JOIN, "ann");
        c.ask("no more topics", HEARTBEAT, BEAT + ", SubscribedTopicNames: []", "bob", third);
        c.ask("a share group", ALTER, MOVE, "group~", "jobs~", 0, 0);
        c.ask("a share group", DELETE, "GroupId: 'group~', Topics: [{TopicName: 'jobs~'}]");
        c.ask("a departure", HEARTBEAT, BEAT, "bob", -1);
        look(c, "one member is left");
        c.ask("the last departure", HEARTBEAT, BEAT, "ann", -1);
        look(c, "an empty share group");
        c.arrange("DeleteGroups", 2, "GroupsNames: ['group~']");
        look(c, "a deleted share group");
    }

    static void offsets(ScriptRun c) {
        ScriptTopic.create(c, "other~", 1);
        ScriptTopic topic = ScriptTopic.create(c, "jobs~", 2);
        awaitInCoordinator(c, topic);
        FetchScripts.append(c, topic, 0, SampleBatches.of(2, "none", SampleBatches.some(3)));
        c.ask("a new group", ALTER, MOVE, "group~", "jobs~", 0, 1);
        look(c, "a group made by its offsets");
        lookAtOffsets(c, "one offset");
        c.ask("an unknown topic", ALTER, MOVE, "group~", "missing", 0, 1);
        c.ask("an unknown partition", ALTER, MOVE, "group~", "jobs~", 2, 1);
        c.ask("a negative partition", ALTER, MOVE, "group~", "jobs~", -1, 1);
        c.ask("no topics", ALTER, "GroupId: 'group~'");
        c.ask("beyond the end", ALTER, MOVE, "group~", "jobs~", 0, 100);
        lookAtOffsets(c, "beyond the end");
        c.ask("no offset", ALTER, MOVE, "group~", "jobs~", 0, -1);
        lookAtOffsets(c, "no offset");
        c.ask("a negative offset", ALTER, MOVE, "group~", "jobs~", 0, -5);
        c.ask("backwards", ALTER, MOVE, "group~", "jobs~", 0, 0);
        c.ask("the other partition", ALTER, MOVE, "group~", "jobs~", 1, 0);
        lookAtOffsets(c, "two offsets");
        c.ask(
                "what the group does not read",
                DESCRIBE_OFFSETS,
                "Groups: [{GroupId: 'group~', Topics: [{TopicName: 'missing', Partitions: [0]}, "
                        + "{TopicName: 'other~', Partitions: [0]}]}]");
        c.ask("no topics", DESCRIBE_OFFSETS, "Groups: [{GroupId: 'group~', Topics: []}]");
        c.ask("no topics", DELETE, "GroupId: 'group~'");
        c.ask("unread topics", DELETE, "GroupId: 'group~', Topics: [{TopicName: 'missing'}, {TopicName: 'other~'}]");
        c.ask("a topic", DELETE, "GroupId: 'group~', Topics: [{TopicName: 'jobs~'}]");
        lookAtOffsets(c, "deleted offsets");
        look(c, "a group without offsets");
    }

    static void otherProtocols(ScriptRun c) {
        ScriptTopic topic = ScriptTopic.create(c, "jobs~", 1);
        c.arrange(HEARTBEAT, 1, JOIN + ", SubscribedTopicNames: ['missing']", "ann");
        askAsOtherProtocols(c, "a share group", topic);
        c.arrange(HEARTBEAT, 1, BEAT, "ann", -1);
        askAsOtherProtocols(c, "an empty share group", topic);
    }

    static void denials(ScriptRun c) {
        awaitInCoordinator(c, ScriptTopic.create(c, "jobs~", 2));
        c.arrange(ALTER, 0, MOVE, "group~", "jobs~", 0, 0);
        c.arrange(HEARTBEAT, 1, JOIN + ", GroupId: 'busy~', SubscribedTopicNames: ['hidden']", "ann");
        c.turnToSaslListener();
        c.prepare("SaslHandshake", 1, "Mechanism: 'PLAIN'");
        c.prepare("SaslAuthenticate", 1, "AuthBytes: ?", ComparedBroker.TOKEN);
        tryEverything(c, "without rights");
        allow(c, ResourceType.GROUP, "busy~", AclOperation.DESCRIBE);
        for (AclOperation operation : List.of(AclOperation.DESCRIBE, AclOperation.READ, AclOperation.DELETE)) {
            allow(c, ResourceType.GROUP, "group~", operation);
            tryEverything(c, "with " + operation + " on the group");
        }
        allow(c, ResourceType.TOPIC, "jobs~", AclOperation.DESCRIBE);
        tryOffsets(c, "with DESCRIBE on the topic");
        allow(c, ResourceType.TOPIC, "jobs~", AclOperation.READ);
        tryOffsets(c, "with READ on the topic");
    }

    private static void allow(ScriptRun c, ResourceType type, String name, AclOperation operation) {
        c.arrange(
                "CreateAcls",
                2,
                "Creations: [{Principal: 'User:guest', Host: '*', PermissionType: 3, ResourceType: ?, ResourceName: ?, Operation: ?}]",
                type.code(),
                name,
                operation.code());
        c.await(
                response -> !response.all("Principal").isEmpty(),
                "DescribeAcls",
                2,
                "PrincipalFilter: null, HostFilter: null, PermissionType: 3, ResourceTypeFilter: ?, ResourceNameFilter: ?, Operation: ?",
                type.code(),
                name,
                operation.code());
    }

    private static void tryEverything(ScriptRun c, String how) {
        c.ask(how, HEARTBEAT, JOIN, "ann");
        c.ask(how, "ShareGroupDescribe", "GroupIds: ['group~', 'busy~'], IncludeAuthorizedOperations: true");
        tryOffsets(c, how);
    }

    private static void tryOffsets(ScriptRun c, String how) {
        lookAtOffsets(c, how);
        c.ask(how, ALTER, MOVE, "group~", "jobs~", 0, 0);
        c.ask(how, DELETE, "GroupId: 'group~', Topics: [{TopicName: 'jobs~'}]");
    }

    /** Kafka's coordinator learns of a new topic later than the rest of its broker. */
    private static void awaitInCoordinator(ScriptRun c, ScriptTopic topic) {
        c.arrange("FindCoordinator", 6, "KeyType: 2, CoordinatorKeys: ['any:AAAAAAAAAAcAAAAAAAAABw:0']");
        c.arrange(ALTER, 0, MOVE, "scout~", topic.name(), 0, 0);
        c.arrange("DeleteGroups", 2, "GroupsNames: ['scout~']");
    }

    private static void askAsOtherProtocols(ScriptRun c, String label, ScriptTopic topic) {
        String member = "GroupId: 'group~', MemberId: 'ann'";
        String topics = "Topics: [{Name: 'jobs~', Partitions: [{PartitionIndex: 0}]}]";
        c.ask(label, "JoinGroup", GroupScripts.JOIN + ", GroupId: 'group~'", "");
        c.ask(label, "SyncGroup", member + ", ProtocolType: 'consumer', ProtocolName: 'range'");
        c.ask(label, "Heartbeat", member);
        c.ask(label, "LeaveGroup", member + ", Members: [{MemberId: 'ann'}]");
        c.ask(label, "ConsumerGroupHeartbeat", CONSUMER, "group~");
        c.ask(label, "ConsumerGroupDescribe", "GroupIds: ['group~']");
        OffsetScripts.commit(c, label, "GroupId: 'group~'", topic, "CommittedOffset: 1");
        c.ask(
                label,
                "OffsetFetch",
                "GroupId: 'group~', Topics: ?, Groups: [{GroupId: 'group~', Topics: ?}]",
                OffsetScripts.wanted(topic),
                OffsetScripts.wanted(topic));
        c.ask(label, "OffsetDelete", "GroupId: 'group~', " + topics);
        c.ask(label, "DescribeGroups", "Groups: ['group~']");
        c.ask(label, "ListGroups", "");
        c.ask(label, "DeleteGroups", "GroupsNames: ['group~']");
    }

    /** Both partitions must exist, or Kafka retries for half a minute. */
    private static void lookAtOffsets(ScriptRun c, String label) {
        c.ask(label, DESCRIBE_OFFSETS, "Groups: [{GroupId: 'group~', Topics: null}]");
        c.ask(
                label + ", by name",
                DESCRIBE_OFFSETS,
                "Groups: [{GroupId: 'group~', Topics: [{TopicName: 'jobs~', Partitions: [0, 1]}]}]");
    }

    private static void look(ScriptRun c, String label) {
        c.ask(label, "ShareGroupDescribe", "GroupIds: ['group~'], IncludeAuthorizedOperations: true");
    }
}
