package dev.klamm.differential;

import static dev.klamm.differential.SampleBatches.TIME;
import static dev.klamm.differential.SampleBatches.record;
import static dev.klamm.differential.SampleBatches.some;

import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.kafka.common.record.internal.SimpleRecord;

/** Fetch, and the requests that look up and delete offsets. */
final class FetchScripts {
    private static final String ROOMY = "PartitionMaxBytes: 100000, ";

    private FetchScripts() {}

    static void fetching(ScriptRun c) {
        ScriptTopic topic = ScriptTopic.create(c, "read~", 4);
        append(c, topic, 0, SampleBatches.of(2, "none", some(3)));
        append(c, topic, 0, SampleBatches.of(2, "none", SampleBatches.withHeader(TIME)));
        append(c, topic, 1, SampleBatches.of(2, "gzip", some(3)));
        append(c, topic, 2, SampleBatches.of(2, "zstd", some(3)));
        fetch(c, "from the start", topic, 0, "FetchOffset: 0");
        fetch(c, "from within a batch", topic, 0, "FetchOffset: 1");
        fetch(c, "at the end", topic, 0, "FetchOffset: 4");
        fetch(c, "beyond the end", topic, 0, "FetchOffset: 5");
        fetch(c, "a negative offset", topic, 0, "FetchOffset: -1");
        fetch(c, "a limit below the first batch", topic, 0, "PartitionMaxBytes: 10");
        fetch(c, "a limit of zero", topic, 0, "PartitionMaxBytes: 0");
        fetch(c, "a negative limit", topic, 0, "PartitionMaxBytes: -1");
        fetch(c, "the right epoch", topic, 0, "CurrentLeaderEpoch: 0");
        fetch(c, "a future epoch", topic, 0, "CurrentLeaderEpoch: 3");
        fetch(c, "a past epoch", topic, 0, "CurrentLeaderEpoch: -2");
        fetch(c, "a log that has diverged", topic, 0, "FetchOffset: 9, LastFetchedEpoch: 0");
        fetch(c, "a last epoch from the future", topic, 0, "FetchOffset: 1, LastFetchedEpoch: 4");
        fetch(c, "gzip", topic, 1, "FetchOffset: 0");
        fetch(c, "zstd", topic, 2, "FetchOffset: 0");
        fetch(c, "an empty log", topic, 3, "FetchOffset: 0");
        fetch(c, "a missing partition", topic, 4, "FetchOffset: 0");
        fetch(c, "a missing topic", ScriptTopic.MISSING, 0, "FetchOffset: 0");
        c.ask("no topics", "Fetch", "Topics: []");
        c.ask("a wait that runs out", "Fetch", "MaxWaitMs: 5, MinBytes: 99999, Topics: ?", wanted(topic, 0, ""));
        c.ask("committed records", "Fetch", "IsolationLevel: 1, Topics: ?", wanted(topic, 0, ""));
        c.ask("an unknown isolation level", "Fetch", "IsolationLevel: 2, Topics: ?", wanted(topic, 0, ""));
        c.ask(
                "a total limit below the first batch",
                "Fetch",
                "MaxBytes: 1, Topics: [{Topic: ?, TopicId: ?, Partitions: [{Partition: 3, PartitionMaxBytes: 999}, "
                        + "{Partition: 0, FetchOffset: 3, PartitionMaxBytes: 999}, {Partition: 1, FetchOffset: 3, PartitionMaxBytes: 999}]}]",
                topic.name(),
                topic.id());
        c.ask("a broker that is no replica", "Fetch", "ReplicaId: 7, Topics: ?", wanted(topic, 0, ""));
        c.ask("the debugging replica", "Fetch", "ReplicaId: -2, Topics: ?", wanted(topic, 0, ""));
        if (c.version("Fetch") >= 7) {
            sessions(c, topic);
        }
    }

    private static void sessions(ScriptRun c, ScriptTopic topic) {
        long id = c.ask("a new session", "Fetch", "SessionEpoch: 0, Topics: ?", wanted(topic, 3, ""))
                .number("SessionId");
        String next = "SessionId: ?, SessionEpoch: ?, Topics: ?";
        c.ask("a session with no news", "Fetch", next, id, 1, List.of());
        c.ask("a session that gains a partition", "Fetch", next, id, 2, wanted(topic, 0, "FetchOffset: 4"));
        append(c, topic, 3, SampleBatches.of(2, "none", some(1)));
        c.ask("a session with news", "Fetch", next, id, 3, List.of());
        c.ask(
                "a session that forgets",
                "Fetch",
                "SessionId: ?, SessionEpoch: 4, ForgottenTopicsData: [{Topic: ?, TopicId: ?, Partitions: [3]}]",
                id,
                topic.name(),
                topic.id());
        c.ask("a session that gains a missing topic", "Fetch", next, id, 5, wanted(ScriptTopic.MISSING, 0, ""));
        c.ask("a session's wrong epoch", "Fetch", next, id, 9, List.of());
        c.ask("the end of a session", "Fetch", next, id, -1, List.of());
        c.ask("a session that has ended", "Fetch", next, id, 6, List.of());
        c.ask("a new session of nothing", "Fetch", next, 0, 0, List.of());
    }

    static void lookingUp(ScriptRun c) {
        ScriptTopic topic = ScriptTopic.create(c, "times~", 2);
        append(
                c,
                topic,
                0,
                SampleBatches.of(
                        2, "none", record(TIME, "k", "v"), record(TIME + 20, "k", "v"), record(TIME + 10, "k", "v")));
        append(
                c,
                topic,
                0,
                SampleBatches.of(
                        2,
                        "gzip",
                        record(TIME + 30, "k", "v"),
                        record(TIME + 50, "k", "v"),
                        record(TIME + 40, "k", "v")));
        for (long time = -7; time <= 0; time++) {
            listOffset(c, "time " + time, topic, 0, "Timestamp: " + time);
            listOffset(c, "time " + time + " in an empty log", topic, 1, "Timestamp: " + time);
        }
        for (long delta : new long[] {0, 5, 35, 51}) {
            listOffset(c, "a time among the records", topic, 0, "Timestamp: " + (TIME + delta));
        }
        listOffset(c, "a time to come", topic, 0, "Timestamp: " + TIME * 2);
        listOffset(c, "several offsets", topic, 0, "Timestamp: -1, MaxNumOffsets: 5");
        listOffset(c, "no offsets", topic, 0, "Timestamp: -1, MaxNumOffsets: 0");
        listOffset(c, "a future epoch", topic, 0, "Timestamp: -1, CurrentLeaderEpoch: 3");
        listOffset(c, "a past epoch", topic, 0, "Timestamp: -1, CurrentLeaderEpoch: -2");
        listOffset(c, "a missing partition", topic, 2, "Timestamp: -1");
        listOffset(c, "a missing topic", ScriptTopic.MISSING, 0, "Timestamp: -1");
        c.ask(
                "one partition twice",
                "ListOffsets",
                "ReplicaId: -1, Topics: [{Name: ?, Partitions: [{Timestamp: -1}, {Timestamp: -2}]}]",
                topic.name());
        for (String partition : List.of(
                "LeaderEpoch: 0",
                "LeaderEpoch: 1",
                "LeaderEpoch: -1",
                "Partition: 1",
                "Partition: 2",
                "CurrentLeaderEpoch: 3",
                "CurrentLeaderEpoch: -2")) {
            c.ask(
                    partition,
                    "OffsetForLeaderEpoch",
                    "ReplicaId: -1, Topics: [{Topic: ?, Partitions: [{" + partition + "}]}]",
                    topic.name());
        }
        c.ask("a missing topic", "OffsetForLeaderEpoch", "Topics: [{Topic: 'missing', Partitions: [{}]}]");
    }

    static void deletingRecords(ScriptRun c) {
        ScriptTopic topic = ScriptTopic.create(c, "cut~", 1);
        append(c, topic, 0, SampleBatches.of(2, "none", some(5)));
        for (long offset : new long[] {2, 1, 6, -2, -1}) {
            deleteRecords(c, "up to " + offset, topic, 0, offset);
        }
        deleteRecords(c, "a missing partition", topic, 1, 0);
        deleteRecords(c, "a missing topic", ScriptTopic.MISSING, 0, 0);
        deleteRecords(c, "a compacted topic", ScriptTopic.create(c, "kept~", 1, "cleanup.policy=compact"), 0, 0);
        deleteRecords(c, "an internal topic", ScriptTopic.await(c, "__consumer_offsets", 1), 0, 0);
    }

    /** Writes, reads, look-ups and deletions at random. Message sets have scripts of their own. */
    static void randomTraffic(ScriptRun c) {
        if (c.version("Produce") < 3 || c.version("Fetch") < 4 || c.version("ListOffsets") < 1) {
            return;
        }
        ScriptTopic topic = ScriptTopic.create(c, "random~", 1);
        Random random = c.random();
        int end = 0;
        for (int step = 0; step < 40; step++) {
            switch (random.nextInt(8)) {
                case 0, 1, 2 -> {
                    SimpleRecord[] records = Stream.generate(() -> record(
                                    TIME + random.nextInt(100),
                                    c.anyOf("a", "", null),
                                    c.anyOf("v".repeat(90), "", null)))
                            .limit(1 + random.nextInt(4))
                            .toArray(SimpleRecord[]::new);
                    ProduceScripts.produce(
                            c,
                            "at random",
                            topic,
                            0,
                            SampleBatches.of(2, c.anyOf("none", "gzip", "snappy", "lz4"), records));
                    end += records.length;
                }
                case 3, 4 ->
                    fetch(
                            c,
                            "at random",
                            topic,
                            0,
                            "FetchOffset: " + random.nextInt(end + 2) + ", PartitionMaxBytes: "
                                    + (1 + random.nextInt(900)));
                case 5, 6 ->
                    listOffset(c, "at random", topic, 0, "Timestamp: " + c.anyOf(-1L, -2L, TIME + random.nextInt(110)));
                default -> deleteRecords(c, "at random", topic, 0, random.nextInt(end / 2 + 1));
            }
        }
    }

    static void fetch(ScriptRun c, String label, ScriptTopic topic, int partition, String fields) {
        c.ask(label, "Fetch", "Topics: ?", wanted(topic, partition, fields));
    }

    static List<Map<?, ?>> wanted(ScriptTopic topic, int partition, String fields) {
        String all = ROOMY + "Partition: " + partition + (fields.isEmpty() ? "" : ", " + fields);
        return List.of(LenientJson.fill("Topic: ?, TopicId: ?, Partitions: [{" + all + "}]", topic.name(), topic.id()));
    }

    static void append(ScriptRun c, ScriptTopic topic, int partition, byte[] records) {
        c.arrange("Produce", 9, ProduceScripts.PRODUCE, null, -1, topic.name(), topic.id(), partition, records);
    }

    private static void listOffset(ScriptRun c, String label, ScriptTopic topic, int partition, String fields) {
        c.ask(
                label,
                "ListOffsets",
                "ReplicaId: -1, TimeoutMs: 30000, Topics: [{Name: ?, Partitions: [{PartitionIndex: ?, " + fields
                        + "}]}]",
                topic.name(),
                partition);
    }

    private static void deleteRecords(ScriptRun c, String label, ScriptTopic topic, int partition, long offset) {
        c.ask(
                label,
                "DeleteRecords",
                "TimeoutMs: 30000, Topics: [{Name: ?, Partitions: [{PartitionIndex: ?, Offset: ?}]}]",
                topic.name(),
                partition,
                offset);
    }
}
