package dev.klamm.differential;

import java.util.List;
import java.util.UUID;
import org.apache.kafka.common.Uuid;

/** The share coordinator, which Kafka has from 4.1 on. */
final class ShareStateScripts {
    private static final String INITIALIZE = "InitializeShareGroupState";
    private static final String READ = "ReadShareGroupState";
    private static final String WRITE = "WriteShareGroupState";
    private static final String DELETE = "DeleteShareGroupState";
    private static final String SUMMARIZE = "ReadShareGroupStateSummary";
    private static final List<String> ALL = List.of(READ, SUMMARIZE, WRITE, DELETE, INITIALIZE);

    private ShareStateScripts() {}

    static void storing(ScriptRun c) {
        UUID id = createTopic(c).id();
        ask(c, "no offset", INITIALIZE, id, "StateEpoch: 5, StartOffset: -1");
        ask(c, "no offset", SUMMARIZE, id, "LeaderEpoch: 0");
        ask(c, "no offset", READ, id, "LeaderEpoch: 2");
        ask(c, "an old leader", READ, id, "LeaderEpoch: 1");
        ask(c, "no leader", READ, id, "LeaderEpoch: -1");
        String update = "StateEpoch: 5, LeaderEpoch: 2, StartOffset: 10, DeliveryCompleteCount: 5";
        ask(
                c,
                "overlapping batches",
                WRITE,
                id,
                update + ", StateBatches: [{FirstOffset: 5, LastOffset: 12, DeliveryState: 2, DeliveryCount: 1}, "
                        + "{FirstOffset: 14, LastOffset: 20, DeliveryState: 0, DeliveryCount: 1}, "
                        + "{FirstOffset: 16, LastOffset: 17, DeliveryState: 4, DeliveryCount: 1}]");
        ask(c, "batches", SUMMARIZE, id, "LeaderEpoch: 0");
        // Kafka stores the count that a write gives, and version 0 gives none.
        if (c.version(WRITE) == 0) {
            c.forget("Results");
        }
        for (String change : List.of(
                "LeaderEpoch: 1",
                "StateEpoch: 4",
                "LeaderEpoch: 1, StateEpoch: 4",
                "LeaderEpoch: -1",
                "StateEpoch: -1",
                "StartOffset: -1",
                "StartOffset: 3")) {
            ask(c, change, WRITE, id, update + ", " + change);
        }
        ask(c, "batches", READ, id, "LeaderEpoch: 2");
        for (int epoch : new int[] {-1, 4, 8}) {
            ask(c, "the epoch " + epoch, INITIALIZE, id, "StartOffset: 3, StateEpoch: " + epoch);
        }
        ask(c, "an old leader and new state", READ, id, "LeaderEpoch: 1");
        ask(c, "new state", READ, id, "LeaderEpoch: 2");
        ask(c, "some state", DELETE, id, "Partition: 0");
        ask(c, "deleted state", SUMMARIZE, id, "Partition: 0");
    }

    static void refusals(ScriptRun c) {
        UUID id = createTopic(c).id();
        for (String api : ALL) {
            ask(c, "no state", api, id, "Partition: 0");
            ask(c, "a negative partition", api, id, "Partition: -1");
            ask(c, "a missing partition", api, id, "Partition: 9");
            ask(c, "a missing topic", api, ScriptTopic.MISSING.id(), "Partition: 0");
            c.ask("no group", api, "GroupId: '', Topics: [{TopicId: ?, Partitions: [{Partition: 0}]}]", id);
            c.ask("no partitions", api, "GroupId: 'group~', Topics: [{TopicId: ?, Partitions: []}]", id);
        }
        String anyId = new Uuid(7, 7).toString();
        List<String> keys = List.of(
                "a:b:" + anyId + ":0",
                "a:" + anyId + ":-1",
                "",
                "a",
                " :" + anyId + ":0",
                "a:x:0",
                "a:" + anyId + ":x");
        c.ask("share partitions", "FindCoordinator", "KeyType: 2, Key: ?, CoordinatorKeys: ?", keys.get(0), keys);
        c.turnToSaslListener();
        c.prepare("SaslHandshake", 1, "Mechanism: 'PLAIN'");
        c.prepare("SaslAuthenticate", 2, "AuthBytes: ?", ComparedBroker.TOKEN);
        ALL.forEach(api -> ask(c, "no ClusterAction", api, id, "Partition: 0"));
    }

    /** Returns once the coordinator knows the topic, which in Kafka is later than the rest of its broker does. */
    private static ScriptTopic createTopic(ScriptRun c) {
        ScriptTopic topic = ScriptTopic.create(c, "queue~", 1);
        c.arrange("FindCoordinator", 6, "KeyType: 2, CoordinatorKeys: [?]", "any:" + new Uuid(7, 7) + ":0");
        c.arrange(SUMMARIZE, 0, "GroupId: 'any', Topics: [{TopicId: ?, Partitions: [{Partition: 0}]}]", topic.id());
        return topic;
    }

    private static void ask(ScriptRun c, String label, String api, UUID topicId, String partition) {
        c.ask(label, api, "GroupId: 'group~', Topics: [{TopicId: ?, Partitions: [{" + partition + "}]}]", topicId);
    }
}
