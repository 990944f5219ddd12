package dev.klamm.capacity;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.klamm.protocol.Apis;
import dev.klamm.testing.BrokerProcess;
import dev.klamm.testing.Clients;
import dev.klamm.testing.ClusterPlan;
import dev.klamm.testing.WireClient;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.io.InputStream;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.message.FindCoordinatorRequestData;
import org.apache.kafka.common.message.InitProducerIdRequestData;
import org.apache.kafka.common.message.ListGroupsRequestData;
import org.apache.kafka.common.message.ListTransactionsRequestData;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestPartition;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestTopic;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceRequestData.PartitionProduceData;
import org.apache.kafka.common.message.ProduceRequestData.TopicProduceData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A broker with a 64 MB heap and the default limits is filled to all of them at once. */
@Tag("faults")
class SmallHeapIT {
    private static final String TOPIC = "orders";

    @Test
    void itRefusesNewEntriesServesExistingOnesAndRestarts(@TempDir Path root) throws IOException {
        List<String> arguments = BrokerProcess.overrides(
                new ClusterPlan(root, 1, Map.of("log.flush.unreplicated.writes", "false")).settings(1));
        Map<String, String> heap = Map.of("_JAVA_OPTIONS", "-Xmx64m");
        int groups;
        try (var broker = BrokerProcess.launch(root, heap, arguments).awaitBanner();
                var client = connect(broker)) {
            new Clients(broker.bootstrapServers()).createTopic(TOPIC, 1, 1);
            awaitCoordinators(client);

            assertThat(fill(id -> produce(client, id, 0), Errors.POLICY_VIOLATION))
                    .isGreaterThan(9_000);
            assertThat(fill(id -> init(client, id), Errors.TRANSACTIONAL_ID_AUTHORIZATION_FAILED))
                    .isGreaterThan(7_000);
            groups = fill(id -> commit(client, id), Errors.POLICY_VIOLATION);

            assertThat(groups).isGreaterThan(14_000);
            assertThat(List.of(produce(client, 0, 1), init(client, 0), commit(client, 0)))
                    .containsOnly(Errors.NONE);
            assertListsHave(groups, broker);
            assertThat(broker.output()).contains("max.producer.ids is").doesNotContain("OutOfMemory", "ERROR");
            broker.kill();
        }
        try (var broker = BrokerProcess.launch(root, heap, arguments).awaitBanner();
                var client = connect(broker)) {
            await().atMost(Clients.TIMEOUT)
                    .until(() -> client.send(Apis.LIST_GROUPS, new ListGroupsRequestData())
                                    .groups()
                                    .size()
                            == groups);

            await().atMost(Clients.TIMEOUT)
                    .until(() -> init(client, 0) == Errors.NONE && produce(client, 0, 2) == Errors.NONE);
            assertThat(commit(client, groups)).isEqualTo(Errors.POLICY_VIOLATION);
            assertThat(broker.output()).doesNotContain("OutOfMemory", "ERROR");
        }
    }

    private static void assertListsHave(int groups, BrokerProcess broker) throws IOException {
        List<WireClient> listers =
                IntStream.range(0, 20).mapToObj(n -> connect(broker)).toList();
        try {
            var sent = listers.stream()
                    .map(lister -> lister.write(Apis.LIST_GROUPS, 4, new ListGroupsRequestData()))
                    .toList();
            for (int n = 0; n < listers.size(); n++) {
                assertThat(listers.get(n).read(sent.get(n)).groups()).hasSize(groups);
            }
            var asked = listers.stream()
                    .map(lister -> lister.write(Apis.LIST_TRANSACTIONS, 0, new ListTransactionsRequestData()))
                    .toList();
            for (int n = 0; n < listers.size(); n++) {
                assertThat(listers.get(n).read(asked.get(n)).transactionStates())
                        .hasSizeGreaterThan(7_000);
            }
        } finally {
            listers.forEach(WireClient::close);
        }
        await().atMost(Clients.TIMEOUT)
                .until(() -> new JsonObject(get(broker, "/api/v1/groups")).getInteger("total") == groups);
        HttpClient http =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
        var pages = IntStream.range(0, 20)
                .mapToObj(n -> broker.dashboard().resolve(n % 2 == 0 ? "/api/v1/groups" : "/api/v1/topics"))
                .map(uri -> http.sendAsync(HttpRequest.newBuilder(uri).build(), BodyHandlers.discarding()))
                .toList();
        assertThat(pages).extracting(page -> page.join().statusCode()).containsOnly(200);
        assertThat(get(broker, "/metrics")).contains("klamm_groups " + groups);
    }

    /** Returns how many were admitted before the first refusal. */
    private static int fill(IntFunction<Errors> addEntry, Errors refusal) {
        int admitted = 0;
        Errors error;
        while ((error = addEntry.apply(admitted)) == Errors.NONE) {
            admitted++;
        }
        assertThat(error).isEqualTo(refusal);
        return admitted;
    }

    private static void awaitCoordinators(WireClient client) {
        for (byte type : new byte[] {0, 1}) {
            var request = new FindCoordinatorRequestData().setKeyType(type).setKey("any");
            await().atMost(Clients.TIMEOUT)
                    .until(() -> client.send(Apis.FIND_COORDINATOR, 3, request).errorCode() == 0);
        }
        // The ids reach every partition of both topics.
        await().atMost(Clients.TIMEOUT)
                .until(() -> IntStream.range(0, 200)
                        .allMatch(id -> init(client, id) == Errors.NONE && commit(client, id) == Errors.NONE));
    }

    private static Errors produce(WireClient client, long producerId, int sequence) {
        var record = new SimpleRecord(System.currentTimeMillis(), new byte[1]);
        var partition = new PartitionProduceData()
                .setRecords(
                        MemoryRecords.withIdempotentRecords(Compression.NONE, producerId, (short) 0, sequence, record));
        var request = new ProduceRequestData().setAcks((short) 1).setTimeoutMs(30_000);
        request.topicData().add(new TopicProduceData().setName(TOPIC).setPartitionData(List.of(partition)));
        return Errors.forCode(client.send(Apis.PRODUCE, 9, request)
                .responses()
                .iterator()
                .next()
                .partitionResponses()
                .get(0)
                .errorCode());
    }

    private static Errors init(WireClient client, int id) {
        var request = new InitProducerIdRequestData()
                .setTransactionalId("payments-" + id)
                .setTransactionTimeoutMs(60_000);
        return Errors.forCode(client.send(Apis.INIT_PRODUCER_ID, 4, request).errorCode());
    }

    private static Errors commit(WireClient client, int id) {
        var topic = new OffsetCommitRequestTopic()
                .setName(TOPIC)
                .setPartitions(List.of(new OffsetCommitRequestPartition()));
        var request = new OffsetCommitRequestData().setGroupId("readers-" + id).setTopics(List.of(topic));
        return Errors.forCode(client.send(Apis.OFFSET_COMMIT, 8, request)
                .topics()
                .get(0)
                .partitions()
                .get(0)
                .errorCode());
    }

    private static WireClient connect(BrokerProcess broker) {
        String servers = broker.bootstrapServers();
        return new WireClient(Integer.parseInt(servers.substring(servers.lastIndexOf(':') + 1)));
    }

    private static String get(BrokerProcess broker, String path) throws IOException {
        try (InputStream body = broker.dashboard().resolve(path).toURL().openStream()) {
            return new String(body.readAllBytes(), StandardCharsets.UTF_8);
        }
    }
}
