package dev.klamm.differential;

import java.util.List;

/** Groups whose partitions the broker assigns, which Kafka has from 4.0 on. */
final class ConsumerGroupScripts {
    private static final String HEARTBEAT = "ConsumerGroupHeartbeat";
    private static final String JOIN =
            "GroupId: 'group~', MemberId: ?, RebalanceTimeoutMs: 120000, SubscribedTopicNames: ['read~'], "
                    + "TopicPartitions: [], ServerAssignor: 'range'";
    private static final String BEAT = "GroupId: 'group~', MemberId: ?, MemberEpoch: ?";
    private static final String OWNING = BEAT + ", TopicPartitions: [{TopicId: ?, Partitions: ?}]";

    private ConsumerGroupScripts() {}

    static void refusals(ScriptRun c) {
        if (!c.shares(HEARTBEAT)) {
            return;
        }
        for (String flaw : List.of(
                "GroupId: ''",
                "GroupId: ' '",
                "RebalanceTimeoutMs: -1",
                "SubscribedTopicNames: null",
                "TopicPartitions: null",
                "TopicPartitions: [{Partitions: [0]}]",
                "ServerAssignor: 'lottery'",
                "InstanceId: ''",
                "RackId: ''",
                "MemberEpoch: -3",
                "MemberEpoch: -2",
                "MemberEpoch: -1",
                "MemberEpoch: 1")) {
            c.ask(flaw, HEARTBEAT, JOIN + ", " + flaw, "ann");
        }
        if (c.version(HEARTBEAT) >= 1) {
            c.ask("no member id", HEARTBEAT, JOIN, "");
            c.ask("a malformed pattern", HEARTBEAT, JOIN + ", SubscribedTopicRegex: '('", "ann");
        }
        c.ask(
                "missing groups",
                "ConsumerGroupDescribe",
                "GroupIds: ['absent~', ''], IncludeAuthorizedOperations: true");
        c.arrange("JoinGroup", 3, GroupScripts.JOIN + ", GroupId: 'classic~'", "");
        c.ask("a classic group of another type", HEARTBEAT, JOIN + ", GroupId: 'classic~'", "ann");
        c.ask("a classic group", "ConsumerGroupDescribe", "GroupIds: ['classic~']");
    }

    static void reconciling(ScriptRun c) {
        if (!c.shares(HEARTBEAT)) {
            return;
        }
        ScriptTopic topic = ScriptTopic.create(c, "read~", 2);
        // Kafka's coordinator learns of a new topic later than the rest of its broker.
        c.await(response -> !response.all("Partitions").isEmpty(), HEARTBEAT, 1, JOIN + ", GroupId: 'scout~'", "scout");
        c.arrange(HEARTBEAT, 1, BEAT + ", GroupId: 'scout~'", "scout", -1);
        c.arrange("DeleteGroups", 2, "GroupsNames: ['scout~']");
        String annsPod = ", InstanceId: 'a', RackId: 'east'";
        long first = c.ask("a first member", HEARTBEAT, JOIN + annsPod, "ann").number("MemberEpoch");
        c.ask("an acknowledgement", HEARTBEAT, OWNING, "ann", first, topic.id(), List.of(0, 1));
        c.ask("no news", HEARTBEAT, BEAT, "ann", first);
        look(c, "one member");
        c.ask("a future epoch", HEARTBEAT, BEAT, "ann", first + 5);
        c.ask("an unknown member", HEARTBEAT, BEAT, "nobody", first);
        c.ask("an unknown member that leaves", HEARTBEAT, BEAT, "nobody", -1);
        c.ask("an instance in use", HEARTBEAT, JOIN + annsPod, "twin");
        c.ask("another member's instance", HEARTBEAT, BEAT + annsPod, "twin", first);
        c.ask("an unknown instance", HEARTBEAT, BEAT + ", InstanceId: 'z'", "ann", first);
        long second = c.ask("a second member", HEARTBEAT, JOIN + ", InstanceId: 'b'", "bob")
                .number("MemberEpoch");
        c.ask("a revocation", HEARTBEAT, BEAT, "ann", first);
        look(c, "a group that reconciles");
        c.ask("a release", HEARTBEAT, OWNING, "ann", first, topic.id(), List.of(0));
        c.ask("a lost answer", HEARTBEAT, OWNING, "ann", first, topic.id(), List.of(0));
        c.ask("a handover", HEARTBEAT, BEAT, "bob", second);
        for (long epoch : new long[] {second, first, second + 1, -1}) {
            String which = epoch < 0 ? "no epoch" : "the epoch " + (epoch - second) + " from the member's";
            OffsetScripts.commit(
                    c,
                    which,
                    "GroupId: 'group~', MemberId: 'bob', GenerationIdOrMemberEpoch: " + epoch,
                    topic,
                    "PartitionIndex: 1");
            c.ask(
                    which,
                    "OffsetFetch",
                    "GroupId: 'group~', Groups: [{GroupId: 'group~', MemberId: 'bob', MemberEpoch: ?, Topics: ?}]",
                    epoch,
                    OffsetScripts.wanted(topic));
        }
        OffsetScripts.commit(c, "an outsider of a consumer group", "GroupId: 'group~'", topic, "CommittedOffset: 1");
        c.ask("a consumer group", "DeleteGroups", "GroupsNames: ['group~']");
        c.ask("a pause", HEARTBEAT, BEAT + ", InstanceId: 'b'", "bob", -2);
        look(c, "a member that pauses");
        c.ask("a return", HEARTBEAT, JOIN + ", InstanceId: 'b'", "bob again");
        c.ask("a departure", HEARTBEAT, BEAT, "bob again", -1);
        c.ask("the last departure", HEARTBEAT, BEAT, "ann", -1);
        look(c, "an empty consumer group");
        c.ask("an empty consumer group", "DeleteGroups", "GroupsNames: ['group~']");
    }

    private static void look(ScriptRun c, String label) {
        c.ask(label, "ConsumerGroupDescribe", "GroupIds: ['group~']");
        c.ask(label, "DescribeGroups", "Groups: ['group~']");
        c.ask(label, "ListGroups", "");
    }
}
