package dev.klamm.api.data;

import static dev.klamm.api.data.Wire.FETCH_BY_NAME;
import static dev.klamm.api.data.Wire.answers;
import static dev.klamm.api.data.Wire.append;
import static dev.klamm.api.data.Wire.batch;
import static dev.klamm.api.data.Wire.fetch;
import static dev.klamm.api.data.Wire.listOffset;
import static dev.klamm.api.data.Wire.partitions;
import static dev.klamm.api.data.Wire.produce;
import static dev.klamm.api.data.Wire.read;
import static dev.klamm.api.data.Wire.sequenced;
import static dev.klamm.api.data.Wire.values;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.klamm.protocol.Apis;
import dev.klamm.testing.Clients;
import dev.klamm.testing.LocalCluster;
import dev.klamm.testing.WireClient;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;
import org.apache.kafka.common.message.ProduceResponseData.PartitionProduceResponse;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.apache.kafka.common.utils.internals.Crc32C;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Produce, Fetch and ListOffsets against a real broker. Each test has a topic of three partitions to itself. */
class OneBrokerTest {
    private static LocalCluster cluster;
    private static int topicCount;

    private WireClient client;
    private String topic;

    @BeforeAll
    static void startBroker() {
        cluster = LocalCluster.start(1);
    }

    @AfterAll
    static void stopBroker() {
        cluster.close();
    }

    @BeforeEach
    void connect() {
        client = Wire.connect(cluster, 1);
        useTopicWith(Map.of());
    }

    @AfterEach
    void disconnect() {
        client.close();
    }

    private void useTopicWith(Map<String, String> settings) {
        topic = "topic-" + topicCount++;
        cluster.clients().createTopic(new NewTopic(topic, 3, (short) 1).configs(settings));
    }

    private List<String> stored() {
        return values(read(client, fetch(topic, 0)));
    }

    @Nested
    class Producing {
        @Test
        void everyVersionAppends() {
            for (int version = 3; version <= Apis.PRODUCE.latestVersion(); version++) {
                var request = produce(topic, 1, batch("v" + version));
                request.topicData()
                        .iterator()
                        .next()
                        .setTopicId(cluster.broker(1).metadata().topic(topic).id());
                var answer =
                        answers(client.send(Apis.PRODUCE, version, request)).get(0);
                assertThat(answer.errorCode()).isZero();
                assertThat(answer.baseOffset()).isEqualTo(version - 3);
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
                assertThat(sent).allSatisfy(answer -> assertThat(answer).succeedsWithin(Clients.PATIENCE));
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
                assertThat(answers(client.read(sent.get(i))).get(0).baseOffset())
                        .isEqualTo(i);
            }
            assertThat(cluster.clients().read(topic, 0)).isEqualTo(values);
        }

        @Test
        void acksZeroGetsNoAnswerAndIsSeenByTheNextRequest() {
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

            assertThat(sent.stream()
                            .map(each -> answers(client.read(each)).get(0).baseOffset()))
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
                            Wire.PRODUCE_BY_NAME,
                            produce(topic, -1, wrongCrc, wrongCount, batch("good"), batch("lost")))))
                    .extracting(answer -> Errors.forCode(answer.errorCode()), PartitionProduceResponse::baseOffset)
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
            assertThat(answers(client.send(Apis.PRODUCE, Wire.PRODUCE_BY_NAME, produce(topic, 2, batch("a"))))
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
                        .failsWithin(Clients.PATIENCE)
                        .withThrowableOfType(ExecutionException.class)
                        .withCauseInstanceOf(RecordTooLargeException.class);
            }
            assertThat(stored()).isEmpty();
        }

        @Test
        void topicMayStampRecordsItself() {
            useTopicWith(Map.of("message.timestamp.type", "LogAppendTime"));
            long before = System.currentTimeMillis();
            var answer = append(
                    client,
                    topic,
                    MemoryRecords.withRecords(Compression.gzip().build(), new SimpleRecord(5, new byte[1])));

            var batch = ((MemoryRecords) read(client, fetch(topic, 0)).records()).firstBatch();
            batch.ensureValid();
            assertThat(batch.timestampType()).isEqualTo(TimestampType.LOG_APPEND_TIME);
            assertThat(batch.maxTimestamp()).isEqualTo(answer.logAppendTimeMs()).isGreaterThanOrEqualTo(before);
        }
    }

    @Nested
    class Fetching {
        @Test
        void everyVersionReadsTheWholeBatchThatHoldsTheOffset() {
            append(client, topic, batch("a"));
            append(client, topic, batch("b", "c"));
            FetchRequestData request = fetch(topic, 2);
            request.topics()
                    .get(0)
                    .setTopicId(cluster.broker(1).metadata().topic(topic).id());

            for (int version = 4; version <= Apis.FETCH.latestVersion(); version++) {
                PartitionData partition =
                        partitions(client.send(Apis.FETCH, version, request)).get(0);
                assertThat(values(partition)).containsExactly("b", "c");
                assertThat(partition.highWatermark()).isEqualTo(3);
                assertThat(partition.abortedTransactions()).isNull();
            }
        }

        @Test
        void errorsComeAtOnceWithEmptyRecords() {
            FetchRequestData request = fetch(topic, 1, -1, 0, 0).setMaxWaitMs(Integer.MAX_VALUE);
            request.topics().get(0).partitions().get(2).setCurrentLeaderEpoch(99);

            assertThat(partitions(client.send(Apis.FETCH, FETCH_BY_NAME, request)))
                    .allMatch(partition -> partition.records().sizeInBytes() == 0)
                    .extracting(partition -> Errors.forCode(partition.errorCode()))
                    .containsExactly(
                            Errors.OFFSET_OUT_OF_RANGE,
                            Errors.OFFSET_OUT_OF_RANGE,
                            Errors.UNKNOWN_LEADER_EPOCH,
                            Errors.UNKNOWN_TOPIC_OR_PARTITION);

            request.topics().get(0).setTopicId(Uuid.randomUuid());
            assertThat(partitions(client.send(Apis.FETCH, request)))
                    .allMatch(partition -> partition.errorCode() == Errors.UNKNOWN_TOPIC_ID.code());
        }

        @Test
        void onlyTheFirstBatchMayExceedTheLimit() {
            client.send(
                    Apis.PRODUCE,
                    Wire.PRODUCE_BY_NAME,
                    produce(topic, 1, batch("x".repeat(500)), batch("y".repeat(500))));

            assertThat(partitions(client.send(
                            Apis.FETCH, FETCH_BY_NAME, fetch(topic, 0, 0).setMaxBytes(10))))
                    .extracting(partition -> values(partition).size(), PartitionData::highWatermark)
                    .containsExactly(tuple(1, 1L), tuple(0, 1L));
        }

        @Test
        void longPollEndsOnceThereIsEnough() {
            var sent = client.write(
                    Apis.FETCH, FETCH_BY_NAME, fetch(topic, 0).setMinBytes(1000).setMaxWaitMs(Integer.MAX_VALUE));
            try (WireClient writer = Wire.connect(cluster, 1)) {
                append(writer, topic, batch("small"));
                append(writer, topic, batch("x".repeat(1000)));
            }
            assertThat(values(partitions(client.read(sent)).get(0))).hasSize(2);
        }

        @Test
        void longPollEndsEmptyWhenItsTimeIsUp() {
            PartitionData partition = read(client, fetch(topic, 0).setMaxWaitMs(20));
            assertThat(values(partition)).isEmpty();
            assertThat(List.of(partition.logStartOffset(), partition.highWatermark()))
                    .containsExactly(0L, 0L);
        }

        @Test
        void sessionListsOnlyWhatChanged() {
            FetchResponseData opening = send(fetch(topic, 0, 0, 0).setSessionEpoch(0));
            int id = opening.sessionId();
            assertThat(partitions(opening)).hasSize(3);
            assertThat(partitions(send(next(id, 1)))).isEmpty();

            append(client, topic, batch("a"));
            assertThat(partitions(send(next(id, 2))))
                    .singleElement()
                    .extracting(Wire::values)
                    .isEqualTo(List.of("a"));
            assertThat(partitions(send(next(id, 3))))
                    .as("until the client moves on")
                    .hasSize(1);
            assertThat(partitions(send(fetch(topic, 1).setSessionId(id).setSessionEpoch(4))))
                    .isEmpty();

            append(client, topic, batch("b"));
            var forgotten =
                    new FetchRequestData.ForgottenTopic().setTopic(topic).setPartitions(List.of(0));
            assertThat(partitions(send(next(id, 5).setForgottenTopicsData(List.of(forgotten)))))
                    .isEmpty();

            assertThat(send(next(id, 5)).errorCode()).isEqualTo(Errors.INVALID_FETCH_SESSION_EPOCH.code());
            assertThat(send(next(id, -1)).sessionId()).isZero();
            assertThat(send(next(id, 6)).errorCode()).isEqualTo(Errors.FETCH_SESSION_ID_NOT_FOUND.code());
        }

        @Test
        void partitionsOfASessionTakeTurnsWhenResponsesAreFull() {
            client.send(Apis.PRODUCE, Wire.PRODUCE_BY_NAME, produce(topic, 1, batch("0"), batch("1"), batch("2")));
            FetchResponseData response =
                    send(fetch(topic, 0, 0, 0).setSessionEpoch(0).setMaxBytes(1));

            List<String> served = new ArrayList<>();
            for (int epoch = 1; epoch <= 3; epoch++) {
                partitions(response).forEach(partition -> served.addAll(values(partition)));
                response = send(next(response.sessionId(), epoch).setMaxBytes(1));
            }
            assertThat(served).containsExactly("0", "1", "2");
        }

        private FetchResponseData send(FetchRequestData request) {
            return client.send(Apis.FETCH, FETCH_BY_NAME, request);
        }

        private static FetchRequestData next(int sessionId, int epoch) {
            return new FetchRequestData()
                    .setSessionId(sessionId)
                    .setSessionEpoch(epoch)
                    .setMinBytes(1);
        }
    }

    @Nested
    class ListingOffsets {
        @Test
        void everyVersionFindsBothEndsAndTheFirstRecordAtATime() {
            useTopicWith(Map.of("retention.ms", "-1"));
            byte[] value = {1};
            append(
                    client,
                    topic,
                    MemoryRecords.withRecords(
                            Compression.lz4().build(),
                            new SimpleRecord(10, value),
                            new SimpleRecord(30, value),
                            new SimpleRecord(20, value)));

            for (int version = 1; version <= Apis.LIST_OFFSETS.latestVersion(); version++) {
                assertThat(listOffset(client, version, topic, -2).offset()).isZero();
                assertThat(listOffset(client, version, topic, -1).offset()).isEqualTo(3);
                var found = listOffset(client, version, topic, 15);
                assertThat(List.of(found.offset(), found.timestamp())).containsExactly(1L, 30L);
                assertThat(found.leaderEpoch()).isEqualTo(version < 4 ? -1 : 0);
                var none = listOffset(client, version, topic, 31);
                assertThat(List.of(none.offset(), none.timestamp())).containsExactly(-1L, -1L);
            }
            assertThat(listOffset(client, 7, topic, -3).offset()).isEqualTo(1);
        }

        @Test
        void errorsCarryNoOffset() {
            var unknown = listOffset(client, 9, "absent", -1);
            assertThat(unknown.errorCode()).isEqualTo(Errors.UNKNOWN_TOPIC_OR_PARTITION.code());
            assertThat(unknown.offset()).isEqualTo(-1);
            assertThat(listOffset(client, 6, topic, -3).errorCode()).isEqualTo(Errors.UNSUPPORTED_VERSION.code());
        }
    }
}
