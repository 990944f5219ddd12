package dev.klamm.differential;

import static dev.klamm.differential.GroupScripts.JOIN;
import static dev.klamm.differential.GroupScripts.MEMBER;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;

/** Committed offsets. */
final class OffsetScripts {
    private static final String ALONE = "GroupId: 'group~'";

    private OffsetScripts() {}

    static void withoutMembers(ScriptRun c) {
        ScriptTopic topic = ScriptTopic.create(c, "read~", 3);
        fetch(c, "a missing group", "group~", topic);
        commit(
                c,
                "a generation of a missing group",
                ALONE + ", GenerationIdOrMemberEpoch: 3, MemberId: 'nobody'",
                topic,
                "CommittedOffset: 1");
        commit(c, "an offset", ALONE, topic, "CommittedOffset: 5, CommittedLeaderEpoch: 2, CommittedMetadata: 'note'");
        commit(
                c,
                "a null note",
                ALONE + ", RetentionTimeMs: 9000000",
                topic,
                "PartitionIndex: 1, CommittedOffset: 6, CommittedMetadata: null");
        commit(c, "too long a note", ALONE, topic, "PartitionIndex: 2, CommittedMetadata: '" + "n".repeat(4097) + "'");
        commit(c, "a missing partition", ALONE, topic, "PartitionIndex: 3");
        commit(c, "a missing topic", ALONE, ScriptTopic.MISSING, "CommittedOffset: 1");
        commit(c, "an empty group id", "GroupId: ''", topic, "CommittedOffset: 1");
        fetch(c, "offsets", "group~", topic);
        fetch(c, "an empty group id", "", topic);
        fetch(c, "a missing topic", "group~", ScriptTopic.MISSING);
        c.ask(
                "all offsets",
                "OffsetFetch",
                "GroupId: 'group~', Topics: null, Groups: [{GroupId: 'group~', Topics: null}, {GroupId: 'absent~', Topics: null}]");
        c.ask("no offsets", "OffsetFetch", "GroupId: 'group~', Topics: [], Groups: [{GroupId: 'group~', Topics: []}]");
        if (c.version("OffsetCommit") > 0 && c.version("OffsetFetch") > 0) {
            c.ask("a group of offsets alone", "DescribeGroups", "Groups: ['group~']");
            c.ask(
                    "offsets",
                    "OffsetDelete",
                    "GroupId: 'group~', Topics: [{Name: 'read~', Partitions: [{PartitionIndex: 0}, {PartitionIndex: 2}, {PartitionIndex: 3}]}, {Name: 'missing', Partitions: [{}]}]");
            for (int step = 0; step < 5; step++) {
                commit(
                        c,
                        "at random",
                        ALONE,
                        topic,
                        "PartitionIndex: %d, CommittedOffset: %d"
                                .formatted(c.random().nextInt(4), c.random().nextInt(5) - 2));
                fetch(c, "at random", "group~", topic);
            }
            c.ask("a group of offsets alone", "DeleteGroups", "GroupsNames: ['group~']");
            fetch(c, "a deleted group", "group~", topic);
        }
        c.await(any -> true, "DeleteGroups", 2, "GroupsNames: ['']");
    }

    static void withMembers(ScriptRun c) {
        ScriptTopic topic = ScriptTopic.create(c, "read~", 3);
        ScriptTopic.create(c, "other~", 1);
        Object member = c.arrange(
                        "JoinGroup",
                        5,
                        JOIN
                                + ", GroupInstanceId: 'pod', ProtocolType: 'consumer', Protocols: [{Name: 'range', Metadata: ?}]",
                        "",
                        subscription(c.expand(topic.name())))
                .first("MemberId");
        String own = ALONE + ", MemberId: '" + member + "', GenerationIdOrMemberEpoch: ";
        commit(c, "before the assignment", own + 1, topic, "CommittedOffset: 1");
        c.arrange("SyncGroup", 3, MEMBER, member, 1);
        commit(c, "a member", own + 1, topic, "CommittedOffset: 2");
        commit(c, "a wrong generation", own + 2, topic, "CommittedOffset: 3");
        commit(c, "an unknown member", own + "1, MemberId: 'nobody'", topic, "CommittedOffset: 4");
        commit(
                c,
                "a replaced member",
                own + "1, MemberId: 'nobody', GroupInstanceId: 'pod'",
                topic,
                "CommittedOffset: 5");
        commit(c, "an outsider", ALONE, topic, "CommittedOffset: 6");
        fetch(c, "a member's offsets", "group~", topic);
        c.ask(
                "a subscribed topic and another",
                "OffsetDelete",
                "GroupId: 'group~', Topics: [{Name: 'read~', Partitions: [{}]}, {Name: 'other~', Partitions: [{}]}]");
    }

    static void commit(ScriptRun c, String label, String who, ScriptTopic topic, String partition) {
        c.ask(
                label,
                "OffsetCommit",
                who + ", Topics: [{Name: ?, TopicId: ?, Partitions: [{" + partition + "}]}]",
                topic.name(),
                topic.id());
    }

    static void fetch(ScriptRun c, String label, String group, ScriptTopic topic) {
        List<Map<?, ?>> topics = wanted(topic);
        c.ask(
                label,
                "OffsetFetch",
                "GroupId: ?, Topics: ?, Groups: [{GroupId: ?, Topics: ?}]",
                group,
                topics,
                group,
                topics);
    }

    static List<Map<?, ?>> wanted(ScriptTopic topic) {
        return List.of(
                LenientJson.fill("Name: ?, TopicId: ?, PartitionIndexes: [0, 1, 2, 3]", topic.name(), topic.id()));
    }

    /** Version 0 of the consumer protocol, with one topic and no user data. */
    static byte[] subscription(String topic) {
        return ByteBuffer.allocate(12 + topic.length())
                .putShort((short) 0)
                .putInt(1)
                .putShort((short) topic.length())
                .put(topic.getBytes(UTF_8))
                .putInt(-1)
                .array();
    }
}
