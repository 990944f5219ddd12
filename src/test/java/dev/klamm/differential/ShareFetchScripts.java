package dev.klamm.differential;

import static dev.klamm.differential.LenientJson.fill;
import static dev.klamm.differential.SampleBatches.some;

import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** ShareFetch and ShareAcknowledge, which Kafka has from 4.1 on. */
final class ShareFetchScripts {
    private static final String FETCH = "ShareFetch";
    private static final String ACKNOWLEDGE = "ShareAcknowledge";
    private static final String WHO = "GroupId: 'queue~', MemberId: ?, ShareSessionEpoch: ?, Topics: ?, ";
    private static final String ROOMY = "MaxWaitMs: 0, MinBytes: 1, MaxRecords: 500, BatchSize: 500, ";
    private static final String NO_RECORDS = "MaxWaitMs: 0, MinBytes: 0, MaxBytes: 0, MaxRecords: 0, BatchSize: 0, ";
    private static final String PATIENT = "MaxWaitMs: 30000, ";
    private static final int GAP = 0;
    private static final int ACCEPT = 1;
    private static final int RELEASE = 2;
    private static final int REJECT = 3;
    private static final int RENEW = 4;

    private final ScriptRun c;
    private final ScriptTopic topic;

    /** Returns once the group has state for both partitions of a new topic. */
    private ShareFetchScripts(ScriptRun c, String... groupSettings) {
        this.c = c;
        this.topic = ScriptTopic.create(c, "jobs~", 2);
        for (String setting : groupSettings) {
            configure(setting);
        }
        configure("share.auto.offset.reset=earliest");
        c.arrange("FindCoordinator", 3, "Key: 'queue~', KeyType: 0");
        c.await(
                response -> !response.all("Partitions").isEmpty(),
                "ShareGroupHeartbeat",
                1,
                "GroupId: 'queue~', MemberId: 'scout', SubscribedTopicNames: ['jobs~']");
    }

    static void sessions(ScriptRun c) {
        new ShareFetchScripts(c).sessions();
    }

    static void acknowledging(ScriptRun c) {
        new ShareFetchScripts(c).acknowledging();
    }

    static void limits(ScriptRun c) {
        new ShareFetchScripts(c, "share.partition.max.record.locks=100").limits();
    }

    static void redelivering(ScriptRun c) {
        new ShareFetchScripts(c).redelivering();
    }

    static void settings(ScriptRun c) {
        new ShareFetchScripts(c, "share.renew.acknowledge.enable=false").settings();
    }

    private void sessions() {
        var ann = new Member("ann").open();
        for (String flaw : List.of("GroupId: null", "MemberId: null", "MemberId: ''")) {
            c.ask(flaw, FETCH, WHO + ROOMY + flaw, "odd", 0, partition(0));
            c.ask(flaw, ACKNOWLEDGE, WHO + flaw + ", ShareSessionEpoch: 1", "new", 1, partition(0));
        }
        for (int length : new int[] {36, 37}) {
            c.ask("a member id of " + length, FETCH, WHO + ROOMY + "Topics: []", "m".repeat(length), 0, null);
        }
        for (int epoch : new int[] {1, -1, -2}) {
            ask("no session, epoch " + epoch, FETCH, "new", epoch, partition(0), ROOMY);
            ask("no session, epoch " + epoch, ACKNOWLEDGE, "new", epoch, partition(0), "");
        }
        ask("an acknowledgement that opens", ACKNOWLEDGE, "new", 0, partition(0), "");
        ask("an acknowledgement that opens", FETCH, "new", 0, partition(0, batch(0, 0, ACCEPT)), ROOMY);
        ask("a wrong epoch", FETCH, "ann", 77, partition(0), ROOMY);
        ask("a wrong epoch", ACKNOWLEDGE, "ann", 77, partition(0), "");
        ann.send("no news", FETCH, List.of(), ROOMY);
        ann.send("a partition again", FETCH, partition(0), ROOMY);
        ann.send("no partitions", ACKNOWLEDGE, List.of(), "");
        ann.send("no batches", ACKNOWLEDGE, partition(0), "");
        ann.send("a partition that nobody fetched", ACKNOWLEDGE, partition(1, batch(0, 0, ACCEPT)), "");
        ann.send("a missing partition", ACKNOWLEDGE, partition(9, batch(0, 0, ACCEPT)), "");
        var missing = List.of(fill(
                "TopicId: ?, Partitions: [{AcknowledgementBatches: [?]}]",
                ScriptTopic.MISSING.id(),
                batch(0, 0, ACCEPT)));
        ann.send("a missing topic", ACKNOWLEDGE, missing, "");
        var bob = new Member("bob");
        bob.send("no topics", FETCH, List.of(), ROOMY);
        bob.send("a missing topic", FETCH, missing, ROOMY);
        ask("a missing partition", FETCH, "cat", 0, partition(9), ROOMY);

        append(3);
        ann.send("news", FETCH, List.of(), ROOMY + PATIENT);
        ann.epoch = 0;
        ann.send("a second opening", FETCH, partition(0), ROOMY);
        ann.acknowledge("after a second opening", batch(0, 0, ACCEPT));
        append(2);
        c.ask(
                "a forgotten partition",
                FETCH,
                WHO + ROOMY + "ForgottenTopicsData: [{TopicId: ?, Partitions: [0]}]",
                "ann",
                ann.epoch++,
                partition(0, batch(1, 1, ACCEPT)),
                topic.id());
        var dan = new Member("dan");
        dan.fetch("beside a forgotten partition", PATIENT);
        ann.acknowledge("a forgotten partition", batch(2, 2, ACCEPT));
        ask("a close", FETCH, "dan", -1, partition(0, batch(3, 3, ACCEPT)), ROOMY);
        dan.fetch("a closed session", "");
        // Kafka releases the records after it has answered, and wakes no fetch for them.
        new Member("eve").openWhen("FirstOffset").acknowledge("what a closed session held", batch(4, 4, ACCEPT));
        ask("a close", ACKNOWLEDGE, "eve", -1, List.of(), "");
    }

    private void acknowledging() {
        var ann = new Member("ann").open();
        var bob = new Member("bob").open();
        append(10);
        ann.fetch("a batch", PATIENT);
        append(10);
        ann.fetch("another batch", PATIENT);
        bob.fetch("records that another holds", "");
        bob.acknowledge("another's record", batch(0, 0, ACCEPT));
        ann.acknowledge("a reversed range", batch(3, 2, ACCEPT));
        ann.acknowledge("no types", batch(0, 0));
        ann.acknowledge("too few types", batch(0, 2, ACCEPT, ACCEPT));
        ann.acknowledge("an unknown type", batch(0, 0, 5));
        ann.acknowledge("a negative type", batch(0, 0, -1));
        ann.acknowledge("a negative offset", batch(-5, -4, ACCEPT));
        ann.acknowledge("batches out of order", batch(4, 5, ACCEPT), batch(0, 1, ACCEPT));
        ann.acknowledge("batches that overlap", batch(0, 2, ACCEPT), batch(1, 3, ACCEPT));
        ann.acknowledge("batches that share an offset", batch(0, 2, ACCEPT), batch(2, 3, ACCEPT));
        ann.acknowledge("beyond what was delivered", batch(30, 31, ACCEPT));
        ann.acknowledge("partly beyond what was delivered", batch(19, 21, ACCEPT));
        ann.acknowledge("each type", batch(1, 4, ACCEPT, RELEASE, REJECT, GAP));
        ann.acknowledge("a record again", batch(1, 1, ACCEPT));
        ann.acknowledge("a released record", batch(2, 2, ACCEPT));
        ann.acknowledge("one good and one bad batch", batch(0, 0, ACCEPT), batch(3, 3, ACCEPT));
        ann.acknowledge("the good batch alone", batch(0, 0, ACCEPT));
        ann.acknowledge("below the start offset", batch(0, 0, ACCEPT));
        bob.fetch("a released record", PATIENT);
        bob.acknowledge("partly below the start offset", batch(1, 2, ACCEPT));
        ann.acknowledge("a renewal without its flag", batch(5, 5, RENEW));
        if (c.version(FETCH) >= 2) {
            String flag = "IsRenewAck: true, ";
            ann.send("a renewal", ACKNOWLEDGE, partition(0, batch(5, 6, RENEW, ACCEPT)), flag);
            ann.send("a flag without a renewal", ACKNOWLEDGE, partition(0, batch(7, 7, ACCEPT)), flag);
            bob.send("a renewal of another's", ACKNOWLEDGE, partition(0, batch(5, 5, RENEW)), flag);
            append(1);
            ann.send("a renewal", FETCH, partition(0, batch(5, 5, RENEW)), NO_RECORDS + flag);
            ann.send("a renewal that fetches", FETCH, partition(0, batch(5, 5, RENEW)), ROOMY + flag);
        }
        append(1);
        bob.send("a bad acknowledgement", FETCH, partition(0, batch(8, 8, ACCEPT)), ROOMY + PATIENT);
        bob.send("a malformed acknowledgement", FETCH, partition(0, batch(8, 7, ACCEPT)), ROOMY);
    }

    private void limits() {
        var ann = new Member("ann");
        IntStream.range(0, 16).forEach(i -> append(4));
        ann.fetch("fewer records than a batch", PATIENT + "MaxRecords: 1, ");
        ann.fetch("a batch and a half", PATIENT + "MaxRecords: 6, ");
        ann.fetch("small batches", PATIENT + "MaxRecords: 16, BatchSize: 6, ");
        ann.fetch("one byte", PATIENT + "MaxBytes: 1, ");
        ann.fetch("the bytes of a batch and a half", PATIENT + "MaxBytes: 200, ");
        ann.fetch("no records", "MaxRecords: 0, ");
        ann.fetch("no bytes", "MaxBytes: 0, ");
        ann.fetch("tiny batches", PATIENT + "MaxRecords: 8, BatchSize: 1, ");
        ann.fetch("too few bytes", "MaxWaitMs: 100, MinBytes: 99999, MaxRecords: 4, ");
        if (c.version(FETCH) >= 2) {
            ann.fetch("a strict limit", PATIENT + "MaxRecords: 3, ShareAcquireMode: 1, ");
            ann.fetch("a strict limit again", PATIENT + "MaxRecords: 1, ShareAcquireMode: 1, ");
            new Member("bob").fetch("an unknown mode", "ShareAcquireMode: 2, ");
        }
        append(30);
        append(30);
        append(30);
        ann.fetch("up to the window's end", PATIENT);
        ann.fetch("a full window", "");
        ann.acknowledge("not the oldest", batch(4, 59, ACCEPT));
        ann.fetch("a window that has not moved", "");
        ann.acknowledge("the oldest", batch(0, 3, ACCEPT));
        ann.fetch("a window that has moved", PATIENT);
    }

    private void redelivering() {
        append(8);
        var ann = new Member("ann");
        for (int attempt = 1; attempt <= 5; attempt++) {
            ann.fetch("attempt " + attempt, PATIENT);
            ann.acknowledge("attempt " + attempt, batch(0, attempt < 4 ? 7 : attempt == 4 ? 3 : 0, RELEASE));
        }
    }

    private void settings() {
        append(2);
        c.arrange("DeleteRecords", 2, "Topics: [{Name: 'jobs~', Partitions: [{Offset: 1}]}], TimeoutMs: 30000");
        var ann = new Member("ann");
        ann.fetch("after a deletion", PATIENT);
        if (c.version(FETCH) >= 2) {
            ann.send("a renewal that is off", ACKNOWLEDGE, partition(0, batch(1, 1, RENEW)), "IsRenewAck: true, ");
        }
    }

    private void configure(String setting) {
        String[] parts = setting.split("=", 2);
        String group = "Resources: [{ResourceType: 32, ResourceName: 'queue~', ";
        c.arrange("IncrementalAlterConfigs", 1, group + "Configs: [{Name: ?, Value: ?}]}]", parts[0], parts[1]);
        c.await(
                response -> response.all("Value").contains(parts[1]),
                "DescribeConfigs",
                4,
                group + "ConfigurationKeys: [?]}]",
                parts[0]);
    }

    private void append(int count) {
        FetchScripts.append(c, topic, 0, SampleBatches.of(2, "none", some(count)));
    }

    private static Map<?, ?> batch(long first, long last, Integer... types) {
        return fill("FirstOffset: ?, LastOffset: ?, AcknowledgeTypes: ?", first, last, List.of(types));
    }

    private List<?> partition(int index, Map<?, ?>... batches) {
        return List.of(fill(
                "TopicId: ?, Partitions: [{PartitionIndex: ?, AcknowledgementBatches: ?}]",
                topic.id(),
                index,
                List.of(batches)));
    }

    private void ask(String label, String api, String member, int epoch, List<?> topics, String fields) {
        c.ask(label, api, (WHO + fields).replaceAll(", $", ""), member, epoch, topics);
    }

    /** Counts the epochs of a member's session. */
    private final class Member {
        private final String id;
        private int epoch;

        Member(String id) {
            this.id = id;
        }

        Member open() {
            return openWhen("PartitionIndex");
        }

        /** Opens the session anew until the response has the field. Kafka omits a partition that it is still loading. */
        Member openWhen(String field) {
            c.await(
                    response -> !response.all(field).isEmpty(),
                    FETCH,
                    1,
                    WHO + ROOMY + "MaxWaitMs: 20",
                    id,
                    0,
                    partition(0));
            epoch = 1;
            return this;
        }

        void fetch(String label, String fields) {
            send(label, FETCH, partition(0), ROOMY + fields);
        }

        void acknowledge(String label, Map<?, ?>... batches) {
            send(label, ACKNOWLEDGE, partition(0, batches), "");
        }

        void send(String label, String api, List<?> topics, String fields) {
            ask(label, api, id, epoch++, topics, fields);
        }
    }
}
