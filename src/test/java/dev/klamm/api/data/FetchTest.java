package dev.klamm.api.data;

import static dev.klamm.api.data.DataRequests.FETCH_BY_NAME;
import static dev.klamm.api.data.DataRequests.append;
import static dev.klamm.api.data.DataRequests.batch;
import static dev.klamm.api.data.DataRequests.fetch;
import static dev.klamm.api.data.DataRequests.partitions;
import static dev.klamm.api.data.DataRequests.produce;
import static dev.klamm.api.data.DataRequests.read;
import static dev.klamm.api.data.DataRequests.values;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.klamm.protocol.Apis;
import dev.klamm.testing.WireClient;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;

class FetchTest extends SingleBrokerFixture {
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
                DataRequests.PRODUCE_BY_NAME,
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
        try (WireClient writer = DataRequests.connect(cluster, 1)) {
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
                .extracting(DataRequests::values)
                .isEqualTo(List.of("a"));
        assertThat(partitions(send(next(id, 3))))
                .as("until the client moves on")
                .hasSize(1);
        assertThat(partitions(send(fetch(topic, 1).setSessionId(id).setSessionEpoch(4))))
                .isEmpty();

        append(client, topic, batch("b"));
        var forgotten = new FetchRequestData.ForgottenTopic().setTopic(topic).setPartitions(List.of(0));
        assertThat(partitions(send(next(id, 5).setForgottenTopicsData(List.of(forgotten)))))
                .isEmpty();

        assertThat(send(next(id, 5)).errorCode()).isEqualTo(Errors.INVALID_FETCH_SESSION_EPOCH.code());
        assertThat(send(next(id, -1)).sessionId()).isZero();
        assertThat(send(next(id, 6)).errorCode()).isEqualTo(Errors.FETCH_SESSION_ID_NOT_FOUND.code());
    }

    @Test
    void partitionsOfASessionTakeTurnsWhenResponsesAreFull() {
        client.send(Apis.PRODUCE, DataRequests.PRODUCE_BY_NAME, produce(topic, 1, batch("0"), batch("1"), batch("2")));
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
