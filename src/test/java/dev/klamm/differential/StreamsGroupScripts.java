package dev.klamm.differential;

import java.util.List;

/** Groups of Kafka Streams whose tasks the broker assigns, which Kafka has from 4.2 on. */
final class StreamsGroupScripts {
    private static final String HEARTBEAT = "StreamsGroupHeartbeat";
    private static final String DESCRIBE = "StreamsGroupDescribe";
    private static final String PUSH = "StreamsGroupTopologyDescriptionUpdate";
    private static final String READS = "SubtopologyId: '0', SourceTopics: ['in~']";
    private static final String STORES = READS + ", StateChangelogTopics: [{Name: 'store~'}]";
    private static final String NO_TASKS = "ActiveTasks: [], StandbyTasks: [], WarmupTasks: []";
    private static final String JOIN = "GroupId: 'app~', MemberId: ?, RebalanceTimeoutMs: 120000, ProcessId: 'one', "
            + "ClientTags: [], " + NO_TASKS + topology(READS);
    private static final String BEAT = "GroupId: 'app~', MemberId: ?, MemberEpoch: ?";
    private static final String OWNING =
            BEAT + ", " + NO_TASKS + ", ActiveTasks: [{SubtopologyId: '0', Partitions: ?}]";

    private StreamsGroupScripts() {}

    static void refusals(ScriptRun c) {
        createTopics(c);
        int group = 0;
        for (String flaw : List.of(
                "GroupId: ''",
                "GroupId: ' '",
                "MemberId: ''",
                "RebalanceTimeoutMs: -1",
                "Topology: null",
                "ActiveTasks: null",
                "StandbyTasks: null",
                "WarmupTasks: null",
                "ActiveTasks: [{SubtopologyId: '0', Partitions: [0]}]",
                "InstanceId: ''",
                "RackId: ''",
                "ProcessId: null",
                "ProcessId: ''",
                "ClientTags: null",
                "TaskOffsets: [{SubtopologyId: '0'}], TaskEndOffsets: [{SubtopologyId: '9'}]",
                "MemberEpoch: -3",
                "MemberEpoch: -2",
                "MemberEpoch: -1",
                "MemberEpoch: 1",
                "MemberEpoch: -1, Topology: null",
                "MemberEpoch: 1, Topology: null",
                "Topology: {Epoch: 1, Subtopologies: [{" + READS + "}]}",
                "Topology: {Subtopologies: []}")) {
            beat(c, flaw, JOIN + ", GroupId: 'app~" + group++ + "', " + flaw, "ann");
        }
        String loop = "RepartitionSourceTopics: [{Name: 'loop~'}], RepartitionSinkTopics: ['loop~']";
        for (String flaw : List.of(
                "SubtopologyId: '0'",
                READS + "}, {" + READS,
                READS + "}, {SubtopologyId: '1', SourceTopics: ['in~']",
                READS + ", SourceTopicRegex: ['in.*']",
                READS + ", SourceTopics: ['no such name']",
                READS + ", SourceTopics: ['__consumer_offsets']",
                READS + ", StateChangelogTopics: [{Name: '__transaction_state'}]",
                READS + ", StateChangelogTopics: [{Name: 'sized~', Partitions: 2}]",
                READS + ", RepartitionSourceTopics: [{Name: 'unwritten~'}]",
                READS + ", RepartitionSinkTopics: ['unread~']",
                READS + ", CopartitionGroups: [{SourceTopics: [0, 1]}]",
                "SubtopologyId: '0', " + loop,
                READS + ", " + loop)) {
            String id = "app~" + group++;
            beat(c, flaw, JOIN + ", GroupId: ?" + topology(flaw), "ann", id);
        }
        c.ask("missing groups", DESCRIBE, "GroupIds: ['absent~', ''], IncludeTopologyDescription: true");
        c.arrange("JoinGroup", 3, GroupScripts.JOIN + ", GroupId: 'classic~'", "");
        beat(c, "a classic group", JOIN + ", GroupId: 'classic~'", "ann");
        beat(c, "a classic group's stranger", BEAT + ", GroupId: 'classic~'", "ann", 1);
        c.ask("a classic group", DESCRIBE, "GroupIds: ['classic~']");
        c.ask("no group", PUSH, "GroupId: 'absent~', MemberId: 'ann', TopologyDescription: {}");
        c.ask("no ids", PUSH, "TopologyDescription: {}");

        long epoch = c.arrange(HEARTBEAT, 1, JOIN, "ann").number("MemberEpoch");
        c.ask("a member", PUSH, "GroupId: 'app~', MemberId: 'ann', TopologyDescription: {}");
        beat(c, "another topology", JOIN + topology(STORES), "bob");
        beat(c, "a later topology", JOIN + ", Topology: {Epoch: 1, Subtopologies: [{" + READS + "}]}", "bob");
        for (String flaw : List.of(
                "ActiveTasks: []",
                NO_TASKS + ", ActiveTasks: [{SubtopologyId: '9', Partitions: [0]}]",
                NO_TASKS + ", StandbyTasks: [{SubtopologyId: '0', Partitions: [2]}]",
                "Topology: {Subtopologies: [{" + READS + "}]}")) {
            beat(c, flaw, BEAT + ", " + flaw, "ann", epoch);
        }
        beat(c, "a future epoch", BEAT, "ann", epoch + 5);
        beat(c, "an unknown member", BEAT, "nobody", epoch);
        beat(c, "an unknown member that leaves", BEAT, "nobody", -1);
        c.arrange(HEARTBEAT, 1, BEAT, "ann", -1);
        beat(
                c,
                "another topology for an empty group",
                JOIN + topology("SubtopologyId: '1', SourceTopics: ['wide~']"),
                "bob");
        c.arrange(
                HEARTBEAT,
                1,
                JOIN + ", GroupId: 'new~', Topology: {Epoch: 1, Subtopologies: [{" + READS + "}]}",
                "ann");
        beat(c, "an earlier topology", JOIN + ", GroupId: 'new~'", "bob");
    }

    static void topics(ScriptRun c) {
        createTopics(c);
        String both = "SubtopologyId: '0', SourceTopics: ['in~', 'wide~']";
        int group = 0;
        for (String subtopologies : List.of(
                "SubtopologyId: '0', SourceTopics: ['in~', 'absent~', 'gone~']",
                both + ", CopartitionGroups: [{SourceTopics: [0, 1]}]",
                READS + ", StateChangelogTopics: [{Name: 'wide~'}]",
                READS + ", StateChangelogTopics: [{Name: 'store~', ReplicationFactor: 9}]",
                both)) {
            String id = "app~" + group++;
            beat(c, subtopologies, JOIN + ", GroupId: ?" + topology(subtopologies), "ann", id);
            c.ask(subtopologies, DESCRIBE, "GroupIds: [?]", id);
        }
        String join = JOIN
                + topology(
                        "SubtopologyId: '0', SourceTopics: ['wide~'], RepartitionSinkTopics: ['joined~', 'free~', 'fixed~']}, "
                                + "{SubtopologyId: '1', SourceTopics: ['in~'], RepartitionSourceTopics: [{Name: 'joined~'}], "
                                + "CopartitionGroups: [{SourceTopics: [0], RepartitionSourceTopics: [0]}], RepartitionSinkTopics: ['late~'], "
                                + "StateChangelogTopics: [{Name: 'joins~', TopicConfigs: [{Key: 'cleanup.policy', Value: 'compact'}]}]}, "
                                + "{SubtopologyId: '2', RepartitionSourceTopics: [{Name: 'free~', ReplicationFactor: -1}, {Name: 'fixed~', Partitions: 4}], "
                                + "StateChangelogTopics: [{Name: 'counts~', ReplicationFactor: 1}]}, "
                                + "{SubtopologyId: '3', RepartitionSourceTopics: [{Name: 'late~'}]");
        beat(c, "missing internal topics", join, "ann");
        c.await(response -> !response.all("Partitions").isEmpty(), HEARTBEAT, 1, join, "ann");
        c.ask("internal topics", DESCRIBE, "GroupIds: ['app~']");
        List.of("MemberEpoch", "GroupEpoch", "AssignmentEpoch").forEach(c::forget);
    }

    static void reconciling(ScriptRun c) {
        createTopics(c);
        ScriptTopic.create(c, "store~", 2);
        awaitTopic(c, "store~");
        c.arrange(
                "IncrementalAlterConfigs",
                1,
                "Resources: [{ResourceType: 32, ResourceName: 'app~', Configs: [{Name: 'streams.num.standby.replicas', Value: '1'}, "
                        + "{Name: 'streams.rack.aware.assignment.tags', Value: 'zone'}]}]");
        awaitSettings(c);
        String join = JOIN + topology(STORES);
        String ann =
                ", InstanceId: 'a', RackId: 'east', ClientTags: [{Key: 'zone', Value: 'a'}], UserEndpoint: {Host: 'ann', Port: 80}";
        String standby = ", StandbyTasks: [{SubtopologyId: '0', Partitions: [1]}]";
        String bob = ", InstanceId: 'b', ProcessId: 'two'";
        DecodedResponse joined = beat(c, "a first member", join + ann, "ann");
        long first = joined.number("MemberEpoch");
        long endpoints = joined.number("EndpointInformationEpoch");
        beat(c, "an acknowledgement", OWNING + ", EndpointInformationEpoch: ?", "ann", first, List.of(0, 1), endpoints);
        beat(
                c,
                "no news",
                BEAT + ", EndpointInformationEpoch: ?, TaskOffsets: [{SubtopologyId: '0', Offset: 5}], "
                        + "TaskEndOffsets: [{SubtopologyId: '0', Offset: 7}]",
                "ann",
                first,
                endpoints);
        look(c, "one member");
        beat(c, "an instance in use", join + ann, "twin");
        beat(c, "another member's instance", BEAT + ", InstanceId: 'a'", "twin", first);
        beat(c, "an unknown instance", BEAT + ", InstanceId: 'z'", "ann", first);
        long second = beat(c, "a second member", join + bob, "bob").number("MemberEpoch");
        beat(c, "a revocation", BEAT, "ann", first);
        look(c, "a group that reconciles");
        beat(c, "a release", OWNING + standby, "ann", first, List.of(0));
        beat(c, "a lost answer", OWNING + standby, "ann", first, List.of(0));
        beat(c, "a handover", BEAT, "bob", second);
        beat(c, "a lost handover", BEAT + ", " + NO_TASKS, "bob", second);
        look(c, "two members");
        beat(c, "a pause", BEAT + ", InstanceId: 'b'", "bob", -2);
        look(c, "a member that pauses");
        beat(c, "a return", join + bob, "bob again");
        beat(c, "a shutdown", BEAT + ", ShutdownApplication: true", "bob again", second);
        beat(c, "a departure", BEAT, "bob again", -1);
        beat(c, "another's shutdown", BEAT, "ann", second);
        beat(c, "the last departure", BEAT + ", ShutdownApplication: true", "ann", -1);
        look(c, "an empty group");
        beat(c, "a start after a shutdown", join + ann, "ann");
    }

    /** Only in the versions of OffsetCommit that have a member epoch. */
    static void offsets(ScriptRun c) {
        if (c.version("OffsetCommit") < 9) {
            return;
        }
        ScriptTopic topic = ScriptTopic.create(c, "in~", 1);
        awaitTopic(c, "in~");
        c.arrange("OffsetCommit", 8, "GroupId: 'app~', Topics: [{Name: 'in~', Partitions: [{CommittedOffset: 3}]}]");
        long first = c.arrange(HEARTBEAT, 1, JOIN, "ann").number("MemberEpoch");
        c.arrange(HEARTBEAT, 1, JOIN, "bob");
        long second = c.arrange(HEARTBEAT, 1, OWNING, "ann", first, List.of(0)).number("MemberEpoch");
        for (String member : List.of("ann", "bob", "nobody")) {
            for (long epoch : new long[] {second, first, second + 1}) {
                String which = member + " with the epoch " + (epoch - second) + " from the group's";
                OffsetScripts.commit(
                        c,
                        which,
                        "GroupId: 'app~', MemberId: '" + member + "', GenerationIdOrMemberEpoch: " + epoch,
                        topic,
                        "");
                c.ask(
                        which,
                        "OffsetFetch",
                        "GroupId: 'app~', Groups: [{GroupId: 'app~', MemberId: ?, MemberEpoch: ?, Topics: ?}]",
                        member,
                        epoch,
                        OffsetScripts.wanted(topic));
            }
        }
        String label = "a Streams group";
        OffsetScripts.commit(c, "an outsider of " + label, "GroupId: 'app~'", topic, "");
        c.ask(label, "OffsetDelete", "GroupId: 'app~', Topics: [{Name: 'in~', Partitions: [{}]}]");
        c.ask(label, "DeleteGroups", "GroupsNames: ['app~']");
        c.ask(label, "DescribeGroups", "Groups: ['app~']");
        c.ask(label, "ConsumerGroupDescribe", "GroupIds: ['app~']");
        c.ask(label, "JoinGroup", GroupScripts.JOIN + ", GroupId: 'app~'", "");
        c.ask(label, "LeaveGroup", "GroupId: 'app~', MemberId: 'nobody', Members: [{MemberId: 'bob'}]");
        c.prepare(HEARTBEAT, 1, BEAT, "ann", -1);
        c.prepare(HEARTBEAT, 1, BEAT, "bob", -1);
        OffsetScripts.commit(c, "an empty Streams group", "GroupId: 'app~'", topic, "CommittedOffset: 9");
        c.ask("an empty Streams group", "DeleteGroups", "GroupsNames: ['app~']");
    }

    static void denials(ScriptRun c) {
        createTopics(c);
        c.arrange(HEARTBEAT, 1, JOIN, "ann");
        c.turnToSaslListener();
        c.prepare("SaslHandshake", 1, "Mechanism: 'PLAIN'");
        c.prepare("SaslAuthenticate", 1, "AuthBytes: ?", ComparedBroker.TOKEN);
        tryAll(c, "without rights");
        allow(c, 3, "app~", 3);
        tryAll(c, "without rights to the topics");
        allow(c, 3, "other~", 3);
        allow(c, 2, "in~", 8);
        allow(c, 2, "store~", 8);
        beat(c, "without the right to create", JOIN + ", GroupId: 'other~'" + topology(STORES), "bob");
        c.ask("with the right to read", DESCRIBE, "GroupIds: ['other~'], IncludeAuthorizedOperations: true");
        c.arrange(
                "DeleteAcls",
                2,
                "Filters: [{ResourceTypeFilter: 1, PatternTypeFilter: 1, ResourceNameFilter: null, "
                        + "PrincipalFilter: 'User:guest', HostFilter: '127.0.0.1', Operation: 1, PermissionType: 1}]");
    }

    private static void tryAll(ScriptRun c, String how) {
        beat(c, how, JOIN, "bob");
        beat(c, how + ", as a member", BEAT, "ann", 0x7fff);
        c.ask(how, DESCRIBE, "GroupIds: ['app~']");
        c.ask(how, PUSH, "GroupId: 'app~', MemberId: 'ann', TopologyDescription: {}");
    }

    private static void allow(ScriptRun c, int type, String name, int operation) {
        c.arrange(
                "CreateAcls",
                2,
                "Creations: [{Principal: 'User:guest', Host: '127.0.0.1', PermissionType: 3, ResourceType: ?, ResourceName: ?, Operation: ?}]",
                type,
                name,
                operation);
        c.await(
                response -> !response.all("Principal").isEmpty(),
                "DescribeAcls",
                2,
                "ResourceTypeFilter: 1, ResourceNameFilter: ?, PrincipalFilter: null, HostFilter: null, Operation: 1, PermissionType: 1",
                name);
    }

    /** Leaves out the wording of a status, and the epoch of the endpoints, which a client only sends back. */
    private static DecodedResponse beat(ScriptRun c, String label, String request, Object... values) {
        DecodedResponse response = c.ask(label, HEARTBEAT, request, values);
        List.of("StatusDetail", "EndpointInformationEpoch").forEach(c::forget);
        return response;
    }

    private static void look(ScriptRun c, String label) {
        c.ask(label, DESCRIBE, "GroupIds: ['app~'], IncludeTopologyDescription: true");
    }

    private static String topology(String subtopologies) {
        return ", Topology: {Subtopologies: [{" + subtopologies + "}]}";
    }

    private static void createTopics(ScriptRun c) {
        ScriptTopic.create(c, "in~", 2);
        ScriptTopic.create(c, "wide~", 3);
        awaitTopic(c, "wide~");
    }

    /** Kafka's coordinator learns of a new topic later than the rest of its broker. */
    private static void awaitTopic(ScriptRun c, String topic) {
        String scout = ", GroupId: 'scout-" + topic + "'";
        String join = JOIN + scout + topology("SubtopologyId: '0', SourceTopics: ['" + topic + "']");
        c.await(response -> !response.all("Partitions").isEmpty(), HEARTBEAT, 1, join, "scout");
        c.arrange(HEARTBEAT, 1, BEAT + scout, "scout", -1);
        c.arrange("DeleteGroups", 2, "GroupsNames: [?]", "scout-" + topic);
    }

    /** A member without the tag shows when the coordinator has the group's settings. */
    private static void awaitSettings(ScriptRun c) {
        c.await(response -> !response.all("StatusCode").isEmpty(), HEARTBEAT, 1, JOIN, "scout");
        c.arrange(HEARTBEAT, 1, BEAT, "scout", -1);
        c.arrange("DeleteGroups", 2, "GroupsNames: ['app~']");
    }
}
