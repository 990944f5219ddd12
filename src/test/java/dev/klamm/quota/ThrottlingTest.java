package dev.klamm.quota;

import static dev.klamm.quota.QuotaApisTest.alter;
import static dev.klamm.quota.QuotaApisTest.entity;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.api.data.DataRequests;
import dev.klamm.protocol.Api;
import dev.klamm.protocol.Apis;
import dev.klamm.protocol.ProtocolTestAccess;
import dev.klamm.protocol.ThrottleTimes;
import dev.klamm.testing.LocalCluster;
import dev.klamm.testing.WireClient;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.message.AlterClientQuotasRequestData;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.quota.ClientQuotaEntity;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Bursts last one second here. Each test has an entity of its own, and so a fresh bucket. */
class ThrottlingTest {
    private static final String PRODUCE = "producer_byte_rate";
    private static final String FETCH = "consumer_byte_rate";
    private static final int RATE = 20_000;

    private static LocalCluster cluster;
    private static Admin admin;

    private interface Scenario {
        void run(WireClient client) throws Exception;
    }

    @BeforeAll
    static void start() {
        cluster = LocalCluster.start(1, Map.of("quota.window.num", "2", "max.request.partitions", "2"));
        admin = cluster.clients().admin();
        List.of("in", "out", "java").forEach(topic -> cluster.clients().createTopic(topic, 1, 1));
        cluster.clients().write("in", 0, List.of("first"));
    }

    @AfterAll
    static void stop() {
        admin.close();
        cluster.close();
    }

    @Test
    void pipelinedProducesDoNotSlipPast() throws Exception {
        with(entity("client-id", WireClient.CLIENT_ID), PRODUCE, RATE, client -> {
            long startNanos = System.nanoTime();
            var sent = IntStream.range(0, 4)
                    .mapToObj(i -> client.write(Apis.PRODUCE, 9, produce("in", RATE * 5 / 4 / (i == 0 ? 1 : 5))))
                    .toList();

            assertThat(client.read(sent.get(0)).throttleTimeMs()).isBetween(250, 270);
            sent.stream()
                    .skip(1)
                    .forEach(each -> assertThat(DataRequests.answers(client.read(each))
                                    .get(0)
                                    .errorCode())
                            .isZero());
            assertThat(msSince(startNanos)).isGreaterThanOrEqualTo(750);
        });
    }

    @Test
    void anOldVersionGetsItsResponseOnlyAfterTheThrottleTime() throws Exception {
        with(entity("user", "ANONYMOUS"), PRODUCE, RATE, client -> {
            long startNanos = System.nanoTime();

            assertThat(client.send(Apis.PRODUCE, 5, produce("in", RATE * 3 / 2)).throttleTimeMs())
                    .isBetween(500, 520);
            assertThat(msSince(startNanos)).isGreaterThanOrEqualTo(500);
        });
    }

    @Test
    void aThrottledFetchIsEmptyAndItsSessionGoesOn() throws Exception {
        with(entity("user", null), FETCH, 1000, client -> {
            DataRequests.append(client, "out", DataRequests.batch("x".repeat(100_000)));
            DataRequests.append(client, "out", DataRequests.batch("second"));
            FetchResponseData first = fetch(client, DataRequests.fetch("out", 0).setSessionEpoch(0));
            assertThat(first.throttleTimeMs()).isZero();
            assertThat(DataRequests.values(DataRequests.partitions(first).get(0)))
                    .hasSize(1);

            try (WireClient other = DataRequests.connect(cluster, 1)) {
                assertThat(fetch(other, DataRequests.fetch("out", 0).setReplicaId(2))
                                .throttleTimeMs())
                        .as("a follower's")
                        .isZero();
                FetchResponseData full =
                        fetch(other, DataRequests.fetch("out", 0).setSessionEpoch(0));
                assertThat(full.throttleTimeMs()).isPositive();
                assertThat(full.responses()).isEmpty();
                assertThat(full.sessionId()).isZero();
            }
            alter(admin, entity("user", null), FETCH, 40_000.0);
            FetchResponseData next = fetch(
                    client,
                    DataRequests.fetch("out", 1).setSessionId(first.sessionId()).setSessionEpoch(1));
            for (int epoch = 2; next.throttleTimeMs() > 0; epoch++) {
                assertThat(next.responses()).isEmpty();
                next = fetch(
                        client,
                        new FetchRequestData().setSessionId(first.sessionId()).setSessionEpoch(epoch));
            }

            assertThat(DataRequests.values(DataRequests.partitions(next).get(0)))
                    .containsExactly("second");
        });
    }

    @Test
    void aFetchSessionCannotGrowPastThePartitionsOfOneRequest() {
        try (WireClient client = DataRequests.connect(cluster, 1)) {
            int id = fetch(client, DataRequests.fetch("in", 0).setSessionEpoch(0))
                    .sessionId();

            assertThat(fetch(
                                    client,
                                    DataRequests.fetch("out", 0)
                                            .setSessionId(id)
                                            .setSessionEpoch(1))
                            .errorCode())
                    .isZero();
            assertThat(fetch(
                                    client,
                                    DataRequests.fetch("java", 0)
                                            .setSessionId(id)
                                            .setSessionEpoch(2))
                            .errorCode())
                    .isEqualTo(Errors.FETCH_SESSION_ID_NOT_FOUND.code());
        }
    }

    @Test
    void timeIsChargedForAnyRequestButAPing() throws Exception {
        with(entity("user", "ANONYMOUS", "client-id", WireClient.CLIENT_ID), "request_percentage", 1e-7, client -> {
            assertThat(client.send(Apis.METADATA, new MetadataRequestData()).throttleTimeMs())
                    .isZero();
            assertThat(client.send(Apis.API_VERSIONS, 2, new ApiVersionsRequestData())
                            .throttleTimeMs())
                    .isZero();
            assertThat(client.send(Apis.METADATA, new MetadataRequestData()).throttleTimeMs())
                    .isEqualTo(1000);
        });
    }

    @Test
    void javaClientsSlowDownAndLoseNothing() throws Exception {
        ClientQuotaEntity everyClient = entity("client-id", null);
        List<String> values = Collections.nCopies(20, "x".repeat(10_000));
        alter(admin, everyClient, FETCH, 100_000.0);
        with(everyClient, PRODUCE, 100_000, unused -> {
            long startNanos = System.nanoTime();
            cluster.clients().write("java", 0, values);
            assertThat(msSince(startNanos)).isGreaterThanOrEqualTo(800);

            assertThat(cluster.clients().read("java", 0)).isEqualTo(values);
        });
        alter(admin, everyClient, FETCH, null);
    }

    @Test
    void aBrokersClientIdEarnsNoExemption() throws Exception {
        with(entity("user", "ANONYMOUS", "client-id", null), PRODUCE, RATE, unused -> {
            try (var producer = cluster.clients().producer(Map.of("client.id", "broker-1-dashboard"))) {
                producer.send(new ProducerRecord<>("in", "x".repeat(RATE * 5 / 4)))
                        .get();

                assertThat(producer.metrics().values())
                        .filteredOn(metric -> metric.metricName().name().equals("produce-throttle-time-max"))
                        .singleElement()
                        .matches(metric -> (double) metric.metricValue() > 0);
            }
        });
    }

    @Test
    void anAddressThatMayNotConnectIsClosed() throws Exception {
        try (WireClient kept = DataRequests.connect(cluster, 1)) {
            kept.send(Apis.METADATA, new MetadataRequestData());
            shutOutLoopback(kept, false);
            try (WireClient refused = DataRequests.connect(cluster, 1)) {
                refused.write(Apis.METADATA, 12, new MetadataRequestData().setTopics(null));
                assertThat(refused.isClosedByBroker()).isTrue();
            } finally {
                shutOutLoopback(kept, true);
            }
        }
    }

    @Test
    void everyVersionOfEveryResponseCanBeSentWithAThrottleTime() {
        ProtocolTestAccess.apis().stream()
                .filter(api -> !api.isOwn() && ApiKeys.forId(api.key()).hasValidVersion())
                .forEach(ThrottlingTest::assertWritable);
    }

    @SuppressWarnings("unchecked") // ApisTest shows that these are Kafka's classes.
    private static <R> void assertWritable(Api<?, R> api) {
        for (short version = api.oldestVersion(); api.supports(version); version++) {
            R response = (R) ApiKeys.forId(api.key()).messageType.newResponse();
            byte[] plain;
            try {
                plain = api.response().toBytes(response, version);
            } catch (RuntimeException needsContent) {
                continue;
            }
            ThrottleTimes.set(response, 7);
            assertThat(api.response().toBytes(response, version))
                    .as("%s v%d", api, version)
                    .hasSameSizeAs(plain);
        }
    }

    private static void with(ClientQuotaEntity entity, String key, double value, Scenario scenario) throws Exception {
        alter(admin, entity, key, value);
        try (WireClient client = DataRequests.connect(cluster, 1)) {
            scenario.run(client);
        } finally {
            alter(admin, entity, key, null);
        }
    }

    private static void shutOutLoopback(WireClient client, boolean undo) {
        var entry = new AlterClientQuotasRequestData.EntryData();
        entry.entity()
                .add(new AlterClientQuotasRequestData.EntityData()
                        .setEntityType("ip")
                        .setEntityName("127.0.0.1"));
        entry.ops()
                .add(new AlterClientQuotasRequestData.OpData()
                        .setKey("connection_creation_rate")
                        .setRemove(undo));
        var request = new AlterClientQuotasRequestData().setEntries(List.of(entry));
        assertThat(client.send(Apis.ALTER_CLIENT_QUOTAS, request).entries())
                .allMatch(result -> result.errorCode() == 0);
    }

    private static ProduceRequestData produce(String topic, int bytes) {
        return DataRequests.produce(topic, 1, DataRequests.batch("x".repeat(bytes)));
    }

    private static FetchResponseData fetch(WireClient client, FetchRequestData request) {
        return client.send(Apis.FETCH, DataRequests.FETCH_BY_NAME, request);
    }

    private static long msSince(long startNanos) {
        return NANOSECONDS.toMillis(System.nanoTime() - startNanos);
    }
}
