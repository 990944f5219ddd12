package dev.klamm.differential;

import static dev.klamm.differential.SampleBatches.TIME;
import static dev.klamm.differential.SampleBatches.edited;
import static dev.klamm.differential.SampleBatches.idempotent;
import static dev.klamm.differential.SampleBatches.record;
import static dev.klamm.differential.SampleBatches.some;

import java.util.Arrays;
import java.util.List;

/** Produce. Each script leaves what it wrote to be read back, so that what was stored is compared too. */
final class ProduceScripts {
    static final String PRODUCE = "TransactionalId: ?, Acks: ?, TimeoutMs: 30000, "
            + "TopicData: [{Name: ?, TopicId: ?, PartitionData: [{Index: ?, Records: ?}]}]";

    private ProduceScripts() {}

    static void validRecords(ScriptRun c) {
        ScriptTopic topic = ScriptTopic.create(c, "plain~", 2);
        int format = SampleBatches.formatOf(c.version("Produce"));
        for (String codec : List.of("none", "gzip", "snappy", "lz4")) {
            produce(c, "records with codec " + codec, topic, 0, SampleBatches.of(format, codec, some(3)));
        }
        produce(c, "null key and value", topic, 0, SampleBatches.of(format, "none", record(TIME, null, null)));
        produce(c, "no timestamp", topic, 0, SampleBatches.of(format, "none", record(-1, "k", "v")));
        byte[] one = SampleBatches.of(format, "none", some(1));
        c.ask("acks=1", "Produce", PRODUCE, null, 1, topic.name(), topic.id(), 0, one);
        c.sendOneWay("Produce", PRODUCE, null, 0, topic.name(), topic.id(), 0, one);
        c.ask("acks=2", "Produce", PRODUCE, null, 2, topic.name(), topic.id(), 0, one);
        c.ask("acks=0 to a missing partition", "Produce", PRODUCE, null, 0, topic.name(), topic.id(), 9, one);
        c.ask(
                "several partitions",
                "Produce",
                "Acks: -1, TimeoutMs: 30000, TopicData: [{Name: ?, TopicId: ?, PartitionData: "
                        + "[{Index: 1, Records: ?}, {Index: 2, Records: ?}, {Index: -1, Records: ?}]}]",
                topic.name(),
                topic.id(),
                one,
                one,
                one);
        produce(c, "a missing topic", ScriptTopic.MISSING, 0, one);
        produce(c, "an illegal topic name", new ScriptTopic("a b", SpecCodec.NO_ID), 0, one);
        produce(c, "an internal topic", ScriptTopic.await(c, "__consumer_offsets", 1), 0, one);
        produce(c, "zstd", topic, 1, SampleBatches.of(2, "zstd", some(2)));
        FetchScripts.fetch(c, "what each version wrote", topic, 0, "FetchOffset: 0");
    }

    static void corruptRecords(ScriptRun c) {
        ScriptTopic topic = ScriptTopic.create(c, "spoilt~", 1);
        int format = SampleBatches.formatOf(c.version("Produce"));
        byte[] sound = SampleBatches.of(format, "none", some(2));
        byte[] flipped = sound.clone();
        flipped[flipped.length - 2] ^= 1;
        corrupt(c, "a wrong checksum", topic, flipped);
        corrupt(c, "empty records", topic, new byte[0]);
        corrupt(c, "the start of a batch", topic, Arrays.copyOf(sound, 20));
        corrupt(c, "two batches", topic, SampleBatches.joined(sound, sound));
        corrupt(c, "a batch and a half", topic, SampleBatches.joined(sound, Arrays.copyOf(sound, 20)));
        corrupt(c, "the other format", topic, SampleBatches.of(format == 2 ? 1 : 2, "none", some(1)));
        byte[] future = sound.clone();
        future[16] = 3;
        corrupt(c, "an unknown format", topic, future);
        if (format < 2) {
            return;
        }
        for (String codec : List.of("none", "gzip")) {
            String packed = codec.equals("none") ? "" : ", compressed";
            corrupt(
                    c,
                    "too high a count" + packed,
                    topic,
                    edited(
                            codec,
                            batch -> batch.putInt(SampleBatches.COUNT_AT, 4)
                                    .putInt(SampleBatches.LAST_OFFSET_DELTA_AT, 3)));
            corrupt(
                    c,
                    "too low a count" + packed,
                    topic,
                    edited(
                            codec,
                            batch -> batch.putInt(SampleBatches.COUNT_AT, 2)
                                    .putInt(SampleBatches.LAST_OFFSET_DELTA_AT, 1)));
            corrupt(
                    c,
                    "a wrong last offset" + packed,
                    topic,
                    edited(codec, batch -> batch.putInt(SampleBatches.LAST_OFFSET_DELTA_AT, 7)));
            corrupt(
                    c,
                    "a wrong greatest time" + packed,
                    topic,
                    edited(codec, batch -> batch.putLong(SampleBatches.MAX_TIMESTAMP_AT, 5)));
            corrupt(c, "a base offset" + packed, topic, edited(codec, batch -> batch.putLong(0, 5)));
        }
        corrupt(c, "a count of zero", topic, edited("none", batch -> batch.putInt(SampleBatches.COUNT_AT, 0)));
        corrupt(
                c,
                "a control batch",
                topic,
                edited("none", batch -> batch.putShort(SampleBatches.ATTRIBUTES_AT, (short) 0x20)));
        corrupt(
                c,
                "the broker's kind of time",
                topic,
                edited("none", batch -> batch.putShort(SampleBatches.ATTRIBUTES_AT, (short) 8)));
        corrupt(
                c,
                "an unknown codec",
                topic,
                edited("none", batch -> batch.putShort(SampleBatches.ATTRIBUTES_AT, (short) 6)));
        corrupt(
                c,
                "gzip that is none",
                topic,
                edited("none", batch -> batch.putShort(SampleBatches.ATTRIBUTES_AT, (short) 1)));
    }

    static void topicRules(ScriptRun c) {
        int format = SampleBatches.formatOf(c.version("Produce"));
        ScriptTopic strict = ScriptTopic.create(
                c,
                "strict~",
                1,
                "cleanup.policy=compact",
                "max.message.bytes=500",
                "message.timestamp.after.max.ms=1000");
        long future = TIME * 2;
        for (String codec : List.of("none", "gzip")) {
            String packed = codec.equals("none") ? "" : ", compressed";
            produce(
                    c,
                    "no key for a compacted topic" + packed,
                    strict,
                    0,
                    SampleBatches.of(format, codec, record(TIME, "k", "v"), record(TIME, null, "v")));
            produce(
                    c,
                    "a time too far ahead" + packed,
                    strict,
                    0,
                    SampleBatches.of(format, codec, record(TIME, "k", "v"), record(future, "k", "v")));
        }
        produce(
                c,
                "too large a record",
                strict,
                0,
                SampleBatches.of(format, "none", record(TIME, "k", "v".repeat(600))));
        produce(c, "too large a batch of small records", strict, 0, SampleBatches.of(format, "none", some(40)));
        ScriptTopic stamped = ScriptTopic.create(
                c,
                "stamped~",
                1,
                "message.timestamp.type=LogAppendTime",
                "compression.type=gzip",
                "min.insync.replicas=2");
        produce(c, "a topic that stamps and compresses", stamped, 0, SampleBatches.of(format, "none", some(2)));
        FetchScripts.fetch(c, "stamped records", stamped, 0, "FetchOffset: 0");
    }

    static void idempotence(ScriptRun c) {
        if (c.version("Produce") < 3) {
            return;
        }
        ScriptTopic topic = ScriptTopic.create(c, "once~", 2);
        long id = c.ask("no transactional id", "InitProducerId", "TransactionalId: null")
                .number("ProducerId");
        produce(c, "a first batch", topic, 0, idempotent(id, 0, 0, 2));
        produce(c, "a repeated batch", topic, 0, idempotent(id, 0, 0, 2));
        produce(c, "a gap in the sequence", topic, 0, idempotent(id, 0, 5, 1));
        produce(c, "an overlapping batch", topic, 0, idempotent(id, 0, 1, 2));
        produce(c, "a new epoch that does not start at 0", topic, 0, idempotent(id, 1, 2, 1));
        for (int sequence = 0; sequence < 7; sequence++) {
            produce(c, "a new epoch", topic, 0, idempotent(id, 1, sequence, 1));
        }
        produce(c, "a repeat of the fifth last batch", topic, 0, idempotent(id, 1, 2, 1));
        produce(c, "a repeat of the sixth last batch", topic, 0, idempotent(id, 1, 1, 1));
        produce(c, "an old epoch", topic, 0, idempotent(id, 0, 2, 1));
        produce(
                c,
                "a producer without a sequence",
                topic,
                0,
                edited("none", batch -> batch.putLong(43, id).putShort(51, (short) 1)));
        produce(c, "a transactional batch without its id", topic, 0, SampleBatches.transactional(id, 1, 7, 1));
        c.ask(
                "idempotent producers",
                "DescribeProducers",
                "Topics: [{Name: ?, PartitionIndexes: [0, 1, 2]}, {Name: 'missing', PartitionIndexes: [0]}, {Name: 'a b', PartitionIndexes: [0]}]",
                topic.name());
        produce(c, "an unknown producer in mid-sequence", topic, 1, idempotent(id, 0, 17, 1));
    }

    static DecodedResponse produce(ScriptRun c, String label, ScriptTopic topic, int partition, byte[] records) {
        return c.ask(label, "Produce", PRODUCE, null, -1, topic.name(), topic.id(), partition, records);
    }

    /** The response shows whether it was accepted. Offsets are not compared, so one difference does not cause more. */
    private static void corrupt(ScriptRun c, String label, ScriptTopic topic, byte[] records) {
        produce(c, label, topic, 0, records);
        c.forget("BaseOffset");
    }
}
