package dev.klamm.api.data;

import static dev.klamm.api.data.DataRequests.FETCH_BY_NAME;
import static dev.klamm.api.data.DataRequests.answers;
import static dev.klamm.api.data.DataRequests.append;
import static dev.klamm.api.data.DataRequests.batch;
import static dev.klamm.api.data.DataRequests.fetch;
import static dev.klamm.api.data.DataRequests.partitions;
import static dev.klamm.api.data.DataRequests.produce;
import static dev.klamm.api.data.DataRequests.read;
import static dev.klamm.api.data.DataRequests.sequenced;
import static dev.klamm.api.data.DataRequests.values;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.klamm.protocol.Apis;
import dev.klamm.testing.Clients;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;
import org.apache.kafka.common.message.ProduceResponseData.PartitionProduceResponse;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.apache.kafka.common.utils.internals.Crc32C;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ProduceTest extends SingleBrokerFixture {
    @Test
    void everyVersionAppends() {
        for (int version = 3; version <= Apis.PRODUCE.latestVersion(); version++) {
            var request = produce(topic, 1, batch("v" + version));
            request.topicData()
                    .iterator()
                    .next()
                    .setTopicId(cluster.broker(1).metadata().topic(topic).id());
            var result = answers(client.send(Apis.PRODUCE, version, request)).get(0);
            assertThat(result.errorCode()).isZero();
            assertThat(result.baseOffset()).isEqualTo(version - 3);
        }
    }

    @Test
    void anUnknownTopicIdIsRefused() {
        var request = produce(topic, 1, batch("a"));
        request.topicData().iterator().next().setTopicId(Uuid.randomUuid());

        assertThat(answers(client.send(Apis.PRODUCE, request)).get(0).errorCode())
                .isEqualTo(Errors.UNKNOWN_TOPIC_ID.code());
    }

    @ParameterizedTest
    @ValueSource(strings = {"none", "gzip", "snappy", "lz4", "zstd"})
    void javaClientsBatchesAreStoredAsTheyCame(String codec) {
        List<String> values =
                IntStream.range(0, 600).mapToObj(i -> i + "x".repeat(1000)).toList();
        try (var producer = cluster.clients().producer(Map.of("compression.type", codec, "batch.size", 500_000))) {
            var sent = values.stream()
                    .map(value -> producer.send(new ProducerRecord<>(topic, 0, null, value)))
                    .toList();
            assertThat(sent).allSatisfy(result -> assertThat(result).succeedsWithin(Clients.TIMEOUT));
        }
        assertThat(cluster.clients().read(topic, 0)).isEqualTo(values);
        assertThat(((MemoryRecords) read(client, fetch(topic, 0)).records()).batches())
                .allMatch(batch -> batch.compressionType().name.equals(codec));
    }

    @Test
    void pipelinedRequestsKeepTheirOrderAcrossRollsAndFlushes() {
        useTopicWith(Map.of("segment.bytes", "1024", "flush.messages", "1"));
        List<String> values =
                IntStream.range(0, 60).mapToObj(i -> i + "x".repeat(200)).toList();
        var sent = values.stream()
                .map(value -> client.write(Apis.PRODUCE, 11, produce(topic, -1, batch(value))))
                .toList();

        for (int i = 0; i < sent.size(); i++) {
            assertThat(answers(client.read(sent.get(i))).get(0).baseOffset()).isEqualTo(i);
        }
        assertThat(cluster.clients().read(topic, 0)).isEqualTo(values);
    }

    @Test
    void acksZeroGetsNoResponseAndIsSeenByTheNextRequest() {
        client.write(Apis.PRODUCE, 11, produce(topic, 0, batch("a")));
        assertThat(stored()).containsExactly("a");
    }

    @Test
    void failedWriteWithAcksZeroClosesTheConnection() {
        client.write(Apis.PRODUCE, 11, produce("absent", 0, batch("a")));
        assertThat(client.isClosedByBroker()).isTrue();
    }

    @Test
    void retryAmongFiveInFlightIsStoredOnce() {
        var sent = IntStream.of(0, 1, 2, 3, 4, 0)
                .mapToObj(i -> client.write(Apis.PRODUCE, 11, produce(topic, -1, sequenced(9, 0, i, "r" + i))))
                .toList();

        assertThat(sent.stream().map(each -> answers(client.read(each)).get(0).baseOffset()))
                .containsExactly(0L, 1L, 2L, 3L, 4L, 0L);
        assertThat(stored()).containsExactly("r0", "r1", "r2", "r3", "r4");
    }

    @Test
    void gapInTheSequenceAndAnOldEpochAreRefused() {
        append(client, topic, sequenced(9, 1, 0, "a"));

        assertThat(append(client, topic, sequenced(9, 1, 2, "b")).errorCode())
                .isEqualTo(Errors.OUT_OF_ORDER_SEQUENCE_NUMBER.code());
        assertThat(append(client, topic, sequenced(9, 0, 1, "b")).errorCode())
                .isEqualTo(Errors.INVALID_PRODUCER_EPOCH.code());
        assertThat(stored()).containsExactly("a");
    }

    @Test
    void badBatchFailsItsOwnPartitionAlone() {
        MemoryRecords wrongCrc = batch("a");
        wrongCrc.buffer().put(wrongCrc.sizeInBytes() - 2, (byte) 'b');
        MemoryRecords wrongCount = batch("a", "b");
        ByteBuffer bytes = wrongCount.buffer().putInt(57, 3);
        bytes.putInt(17, (int) Crc32C.compute(bytes, 21, bytes.limit() - 21));

        assertThat(answers(client.send(
                        Apis.PRODUCE,
                        DataRequests.PRODUCE_BY_NAME,
                        produce(topic, -1, wrongCrc, wrongCount, batch("good"), batch("lost")))))
                .extracting(result -> Errors.forCode(result.errorCode()), PartitionProduceResponse::baseOffset)
                .containsExactly(
                        tuple(Errors.CORRUPT_MESSAGE, -1L),
                        tuple(Errors.INVALID_RECORD, -1L),
                        tuple(Errors.NONE, 0L),
                        tuple(Errors.UNKNOWN_TOPIC_OR_PARTITION, -1L));
        assertThat(partitions(client.send(Apis.FETCH, FETCH_BY_NAME, fetch(topic, 0, 0, 0))))
                .extracting(PartitionData::highWatermark)
                .containsExactly(0L, 0L, 1L);
    }

    @Test
    void requestsThatCanNeverSucceedGetKafkasErrors() {
        assertThat(answers(client.send(Apis.PRODUCE, DataRequests.PRODUCE_BY_NAME, produce(topic, 2, batch("a"))))
                        .get(0)
                        .errorCode())
                .isEqualTo(Errors.INVALID_REQUIRED_ACKS.code());
        assertThat(append(client, "../" + topic, batch("a")).errorCode())
                .isEqualTo(Errors.UNKNOWN_TOPIC_OR_PARTITION.code());
        assertThat(stored()).isEmpty();
    }

    @Test
    void javaClientSeesAnOversizedMessageAsRecordTooLarge() {
        useTopicWith(Map.of("max.message.bytes", "1000"));
        try (var producer = cluster.clients().producer()) {
            assertThat(producer.send(new ProducerRecord<>(topic, 0, null, "x".repeat(1000))))
                    .failsWithin(Clients.TIMEOUT)
                    .withThrowableOfType(ExecutionException.class)
                    .withCauseInstanceOf(RecordTooLargeException.class);
        }
        assertThat(stored()).isEmpty();
    }

    @Test
    void topicMayStampRecordsItself() {
        useTopicWith(Map.of("message.timestamp.type", "LogAppendTime"));
        long before = System.currentTimeMillis();
        var result = append(
                client, topic, MemoryRecords.withRecords(Compression.gzip().build(), new SimpleRecord(5, new byte[1])));

        var batch = ((MemoryRecords) read(client, fetch(topic, 0)).records()).firstBatch();
        batch.ensureValid();
        assertThat(batch.timestampType()).isEqualTo(TimestampType.LOG_APPEND_TIME);
        assertThat(batch.maxTimestamp()).isEqualTo(result.logAppendTimeMs()).isGreaterThanOrEqualTo(before);
    }
}
