package dev.klamm.network;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.Listener;
import dev.klamm.loop.LoopGroup;
import dev.klamm.metrics.Metrics;
import dev.klamm.metrics.PrometheusExport;
import dev.klamm.metrics.ScrapeScope;
import dev.klamm.peer.BrokerSecrets;
import dev.klamm.protocol.Apis;
import dev.klamm.quota.ClientQuotaManager;
import dev.klamm.security.Authentication;
import dev.klamm.testing.WireClient;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.ApiVersionsResponseData;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.GetTelemetrySubscriptionsResponseData;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceRequestData.PartitionProduceData;
import org.apache.kafka.common.message.ProduceRequestData.TopicProduceData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.record.internal.BaseRecords;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** The real network layer on a real port, with handlers that hand each produce and fetch to the test to answer. */
public final class ScriptedServer implements AutoCloseable {
    /** A request that has started. It holds its frame until it is answered. */
    public record Started<Q, R>(Q request, RequestContext context, Runnable releaseFrame, Promise<R> promise) {
        public void answer(R response) {
            context.connection().context().runOnContext(ignored -> {
                releaseFrame.run();
                promise.complete(response);
            });
        }
    }

    private record Pipelined<Q, R>(RequestHandler<Q, R> body) implements RequestHandler<Q, R> {
        @Override
        public boolean isPipelined(short version) {
            return true;
        }

        @Override
        public Future<R> handle(Q request, RequestContext context) {
            return body.handle(request, context);
        }
    }

    final BlockingQueue<Started<ProduceRequestData, ProduceResponseData>> produces = new LinkedBlockingQueue<>();
    final BlockingQueue<Started<FetchRequestData, FetchResponseData>> fetches = new LinkedBlockingQueue<>();
    final BrokerSecrets secrets = new BrokerSecrets();
    final Network network;
    final List<Listener> listeners;

    private final Metrics metrics = new Metrics();
    private PrometheusExport export;

    public ScriptedServer(Vertx vertx, int loopCount, Map<String, String> overrides) {
        var settings = new HashMap<>(Map.of("listeners", "PLAINTEXT://127.0.0.1:0"));
        settings.putAll(overrides);
        BrokerConfig config = BrokerConfig.of(settings);
        network = new Network(
                vertx,
                config,
                new Authentication(vertx, config, metrics),
                new ClientQuotaManager(config, System.nanoTime()),
                secrets,
                metrics);
        List<ApiBinding<?, ?>> handlers = List.of(
                new ApiBinding<>(Apis.PRODUCE, new Pipelined<>((request, context) -> {
                    if (request.acks() == 0) {
                        context.omitResponse();
                    }
                    return park(produces, request, context);
                })),
                new ApiBinding<>(Apis.FETCH, (request, context) -> park(fetches, request, context)),
                new ApiBinding<>(
                        Apis.GET_TELEMETRY_SUBSCRIPTIONS,
                        (request, context) -> Future.succeededFuture(new GetTelemetrySubscriptionsResponseData())),
                new ApiBinding<>(Apis.API_VERSIONS, (request, context) -> {
                    context.connection().identify(request.clientSoftwareName(), request.clientSoftwareVersion());
                    return Future.succeededFuture(new ApiVersionsResponseData());
                }));
        listeners =
                network.start(handlers, LoopGroup.ofPool(vertx, 0, loopCount)).await();
    }

    public static ConditionFactory eventually() {
        return Awaitility.await().pollInterval(Duration.ofMillis(5)).atMost(Duration.ofSeconds(60));
    }

    /** The number travels as the timeout. The network layer does not look into records, so any bytes will do. */
    public static ProduceRequestData produce(int number, byte[] records) {
        var request = new ProduceRequestData().setAcks((short) 1).setTimeoutMs(number);
        var partition = new PartitionProduceData().setRecords(MemoryRecords.readableRecords(ByteBuffer.wrap(records)));
        request.topicData().add(new TopicProduceData().setName("t").setPartitionData(List.of(partition)));
        return request;
    }

    public static FetchResponseData fetched(BaseRecords... records) {
        var topic = new FetchResponseData.FetchableTopicResponse().setTopic("t");
        for (BaseRecords each : records) {
            topic.partitions().add(new FetchResponseData.PartitionData().setRecords(each));
        }
        return new FetchResponseData().setResponses(List.of(topic));
    }

    public static byte[] bytesOf(BaseRecords records) {
        var bytes = new byte[records.sizeInBytes()];
        ((MemoryRecords) records).buffer().get(bytes);
        return bytes;
    }

    /** Settings under which one request of that size uses up all the memory. */
    static Map<String, String> memoryFor(int requestBytes) {
        String limit = String.valueOf(requestBytes);
        return Map.of("queued.max.request.bytes", limit, "socket.request.max.bytes", limit);
    }

    public int port() {
        return listeners.get(0).port();
    }

    public Started<ProduceRequestData, ProduceResponseData> nextProduce() throws InterruptedException {
        return next(produces);
    }

    public Started<FetchRequestData, FetchResponseData> nextFetch() throws InterruptedException {
        return next(fetches);
    }

    public List<ConnectionSummary> connections() {
        return network.connections().await();
    }

    WireClient connect() {
        return new WireClient(port());
    }

    /** Returns once that many bytes have been read, and the loop has done all that it was going to do with them. */
    void awaitReceived(long bytes) {
        eventually()
                .until(() -> connections().stream()
                                .mapToLong(ConnectionSummary::receivedBytes)
                                .sum()
                        >= bytes);
    }

    /** Returns once the loop has run the tasks that are due, and those that these schedule. */
    void settle() {
        for (int turn = 0; turn < 3; turn++) {
            assertThat(connections()).isNotNull();
        }
    }

    void assertServesOthers() {
        try (var client = connect()) {
            assertThat(client.send(Apis.API_VERSIONS, new ApiVersionsRequestData())
                            .errorCode())
                    .isZero();
        }
    }

    String scrape() {
        if (export == null) {
            export = new PrometheusExport(metrics);
        }
        return export.scrape(ScrapeScope.ALL);
    }

    @Override
    public void close() {
        network.stop().await();
        if (export != null) {
            export.close();
        }
    }

    private static <Q, R> Future<R> park(BlockingQueue<Started<Q, R>> queue, Q request, RequestContext context) {
        var started = new Started<Q, R>(request, context, context.holdFrame(), Promise.promise());
        queue.add(started);
        return started.promise.future();
    }

    private static <T> T next(BlockingQueue<T> queue) throws InterruptedException {
        T next = queue.poll(60, SECONDS);
        assertThat(next).as("the next request").isNotNull();
        return next;
    }
}
