package dev.klamm.network;

import static dev.klamm.network.ScriptedServer.bytesOf;
import static dev.klamm.network.ScriptedServer.eventually;
import static dev.klamm.network.ScriptedServer.produce;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.klamm.network.ScriptedServer.Started;
import dev.klamm.protocol.Apis;
import dev.klamm.testing.WireClient;
import dev.klamm.testing.WireClient.Sent;
import java.io.ByteArrayOutputStream;
import java.net.ConnectException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class OrderingTest extends OnEachTransport {
    private static final byte[] RECORDS = {1, 2, 3};

    @BeforeEach
    void start() {
        startServer(Map.of());
    }

    @Test
    void producesStartTogetherAndAreAnsweredInArrivalOrder() throws Exception {
        try (var client = server.connect()) {
            var sent = new ArrayList<Sent<ProduceResponseData>>();
            var started = new ArrayList<Started<ProduceRequestData, ProduceResponseData>>();
            for (int i = 0; i < 5; i++) {
                sent.add(client.write(Apis.PRODUCE, 9, produce(i, RECORDS)));
                started.add(server.nextProduce());
            }
            for (int i = 4; i >= 0; i--) {
                started.get(i).answer(new ProduceResponseData().setThrottleTimeMs(i));
            }

            assertThat(sent.stream().map(each -> client.read(each).throttleTimeMs()))
                    .containsExactly(0, 1, 2, 3, 4);
        }
    }

    @Test
    void anyOtherRequestWaitsForSilentProducesAndHoldsBackLaterOnes() throws Exception {
        try (var client = server.connect()) {
            List<byte[]> frames = List.of(
                    WireClient.frame(Apis.PRODUCE, 9, 0, produce(0, RECORDS).setAcks((short) 0)),
                    WireClient.frame(Apis.FETCH, 12, 1, new FetchRequestData()),
                    WireClient.frame(Apis.PRODUCE, 9, 2, produce(2, RECORDS)));
            frames.forEach(client::writeRaw);
            server.awaitReceived(frames.stream().mapToInt(frame -> frame.length).sum());
            assertThat(server.fetches).isEmpty();

            server.nextProduce().answer(new ProduceResponseData());
            var fetch = server.nextFetch();
            server.settle();
            assertThat(server.produces).isEmpty();

            fetch.answer(new FetchResponseData());
            server.nextProduce().answer(new ProduceResponseData());
            assertThat(List.of(client.readRaw().getInt(), client.readRaw().getInt()))
                    .containsExactly(1, 2);
        }
    }

    @Test
    void framesOfAnySizeArriveWholeHoweverTheStreamIsSplit() throws Exception {
        long seed = 20;
        var random = new Random(seed);
        var payloads = new ArrayList<byte[]>();
        var stream = new ByteArrayOutputStream();
        for (int i = 0; i < 120; i++) {
            var payload = new byte[i == 60 ? 9_000_000 : random.nextInt(1 << random.nextInt(20))];
            random.nextBytes(payload);
            payloads.add(payload);
            stream.writeBytes(WireClient.frame(Apis.PRODUCE, 3 + random.nextInt(9), i, produce(i, payload)));
        }
        byte[] bytes = stream.toByteArray();
        try (var client = server.connect()) {
            for (int at = 0, end; at < bytes.length; at = end) {
                end = Math.min(bytes.length, at + 1 + random.nextInt(1 << random.nextInt(18)));
                client.writeRaw(Arrays.copyOfRange(bytes, at, end));
            }
            server.awaitReceived(bytes.length); // Every frame is still held, so none may have been overwritten.

            for (int i = 0; i < payloads.size(); i++) {
                var started = server.nextProduce();
                var partition = started.request()
                        .topicData()
                        .iterator()
                        .next()
                        .partitionData()
                        .get(0);
                assertThat(Arrays.mismatch(bytesOf(partition.records()), payloads.get(i)))
                        .as("frame %d of seed %d", i, seed)
                        .isEqualTo(-1);
                assertThat(started.context().clientId()).isEqualTo(WireClient.CLIENT_ID);
                started.answer(new ProduceResponseData());
                assertThat(client.readRaw().getInt()).isEqualTo(i);
            }
        }
    }

    @Test
    void producesReceivedBeforeTheClientLeftAreStillCarriedOut() throws Exception {
        int count = ServerConnection.MAX_REQUESTS_IN_FLIGHT + 100;
        try (var client = server.connect()) {
            for (int i = 0; i < count; i++) {
                client.write(Apis.PRODUCE, 9, produce(i, RECORDS).setAcks((short) 0));
            }
        }
        eventually().until(() -> server.produces.size() >= ServerConnection.MAX_REQUESTS_IN_FLIGHT);
        server.settle();
        assertThat(server.produces).hasSize(ServerConnection.MAX_REQUESTS_IN_FLIGHT);

        for (int i = 0; i < count; i++) {
            var started = server.nextProduce();
            assertThat(started.request().timeoutMs()).isEqualTo(i);
            started.answer(new ProduceResponseData());
        }
        eventually().until(() -> server.connections().isEmpty());
    }

    @Test
    void aClientThatLeavesDuringALongPollIsNoticedEvenWithRequestsQueuedBehindIt() throws Exception {
        var noticed = new AtomicBoolean();
        Started<FetchRequestData, FetchResponseData> poll;
        try (var client = server.connect()) {
            client.write(Apis.FETCH, 12, new FetchRequestData());
            client.write(Apis.API_VERSIONS, 3, new ApiVersionsRequestData());
            poll = server.nextFetch();
            ClientConnection connection = poll.context().connection();
            var attached = new CompletableFuture<ClientConnection.Attachment>();
            connection
                    .context()
                    .runOnContext(ignored -> attached.complete(
                            connection.attachment(ClientConnection.Attachment.class, () -> () -> noticed.set(true))));
            attached.join();
        }

        eventually().untilTrue(noticed);
        poll.answer(new FetchResponseData());
    }

    @Test
    void aHandlerMayCompleteOnAnyThread() throws Exception {
        try (var client = server.connect()) {
            var sent = client.write(Apis.FETCH, 12, new FetchRequestData());
            var started = server.nextFetch();
            started.context()
                    .connection()
                    .context()
                    .runOnContext(ignored -> started.releaseFrame().run());
            started.promise().complete(new FetchResponseData().setSessionId(7));

            assertThat(client.read(sent).sessionId()).isEqualTo(7);
        }
    }

    @Test
    void aStoppingBrokerRefusesNewConnectionsAndAnswersWhatIsInFlight() throws Exception {
        try (var producer = server.connect();
                var idle = server.connect()) {
            idle.send(Apis.API_VERSIONS, new ApiVersionsRequestData());
            var sent = producer.write(Apis.PRODUCE, 9, produce(0, RECORDS));
            var started = server.nextProduce();

            var stopped = server.network.stop();
            assertThat(idle.isClosedByBroker()).isTrue();
            started.answer(new ProduceResponseData().setThrottleTimeMs(5));

            assertThat(producer.read(sent).throttleTimeMs()).isEqualTo(5);
            assertThat(producer.isClosedByBroker()).isTrue();
            stopped.await();
            assertThatThrownBy(() -> server.connect()).hasCauseInstanceOf(ConnectException.class);
        }
    }
}
