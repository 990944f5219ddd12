package dev.klamm.network;

import static dev.klamm.network.ScriptedServer.eventually;
import static dev.klamm.network.ScriptedServer.memoryFor;
import static dev.klamm.network.ScriptedServer.produce;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.klamm.protocol.Apis;
import dev.klamm.testing.LogLines;
import dev.klamm.testing.WireClient;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.GetTelemetrySubscriptionsRequestData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.junit.jupiter.api.Test;

class NetworkLimitsTest extends OnEachTransport {
    private static final int MIB = 1024 * 1024;
    private static final Executor OWN_THREAD = task -> new Thread(task).start();

    @Test
    void aBadFrameClosesOnlyItsConnectionWithOneLineThatNamesTheCause() {
        startServer(Map.of("socket.request.max.bytes", "1000"));
        Map<String, byte[]> causes = Map.of(
                "speaks TLS", hex("160301020001"),
                "speaks HTTP", "GET / HTTP/1.1\r\n\r\n".getBytes(US_ASCII),
                "1001 bytes, and the limit is 1000", hex("000003e9"),
                "-1 bytes, which cannot hold a header", hex("ffffffff"),
                "API key 999", hex("0000000a 03e7 0000 00000001 ffff"),
                "Produce v99, and v0 to v13 are served", hex("0000000a 0000 0063 00000001 ffff"),
                "Fetch v4 request is malformed", hex("0000000b 0001 0004 00000001 ffff 00"),
                "Produce v3 request is malformed", hex("0000000a 0000 0003 00000001 7fff"));

        causes.forEach((cause, bytes) -> {
            try (var client = server.connect();
                    var log = new LogLines(DisconnectLog.class)) {
                client.writeRaw(bytes);

                assertThat(client.isClosedByBroker()).isTrue();
                assertThat(log.lines).singleElement().asString().contains("127.0.0.1", cause);
            }
            server.assertServesOthers();
        });
    }

    @Test
    void aRequestOfExactlyTheLimitIsAnsweredBeforeTheBadOneAfterItCloses() throws Exception {
        byte[] frame = WireClient.frame(Apis.PRODUCE, 3, 7, produce(0, new byte[500]));
        startServer(Map.of("socket.request.max.bytes", String.valueOf(frame.length - Integer.BYTES)));
        try (var client = server.connect()) {
            client.writeRaw(frame);
            client.write(Apis.PRODUCE, 3, produce(1, new byte[501]));
            server.awaitReceived(2L * frame.length);
            server.nextProduce().answer(new ProduceResponseData());

            assertThat(client.readRaw().getInt()).isEqualTo(7);
            assertThat(client.isClosedByBroker()).isTrue();
            assertThat(server.produces).isEmpty();
        }
    }

    @Test
    void aTooNewApiVersionsIsToldTheRangeInTheOldestLayoutAndStaysConnected() {
        startServer(Map.of());
        try (var client = server.connect()) {
            client.writeRaw(hex("0000000c 0012 0063 00000005 ffff dead"));

            assertThat(client.readRaw()).isEqualTo(ByteBuffer.wrap(hex("00000005 0023 00000001 0012 0000 0005")));
            assertThat(client.send(Apis.API_VERSIONS, new ApiVersionsRequestData())
                            .errorCode())
                    .isZero();
        }
    }

    @Test
    void whenMemoryIsUsedUpProducersPauseButPingsAndFollowersDoNot() throws Exception {
        startServer(memoryFor(WireClient.frame(Apis.PRODUCE, 9, 0, produce(0, new byte[MIB])).length));
        try (var producer = server.connect();
                var follower = server.connect()) {
            var registered = follower.write(Apis.FETCH, 12, new FetchRequestData().setReplicaId(2));
            server.nextFetch().answer(new FetchResponseData());
            follower.read(registered);
            var writing = CompletableFuture.runAsync(
                    () -> {
                        for (int i = 0; i < 3; i++) {
                            producer.write(Apis.PRODUCE, 9, produce(i, new byte[MIB]));
                        }
                    },
                    OWN_THREAD);
            var first = server.nextProduce();
            eventually().until(() -> server.scrape().contains("klamm_connections_paused 1"));

            server.assertServesOthers();
            follower.write(Apis.PRODUCE, 9, produce(99, new byte[MIB]));
            var fromFollower = server.nextProduce();
            assertThat(fromFollower.request().timeoutMs()).isEqualTo(99);
            assertThat(server.produces).isEmpty();

            fromFollower.answer(new ProduceResponseData());
            first.answer(new ProduceResponseData());
            server.nextProduce().answer(new ProduceResponseData());
            server.nextProduce().answer(new ProduceResponseData());
            writing.join();
            eventually().until(() -> server.scrape().contains("klamm_request_memory_bytes 0"));
        }
    }

    @Test
    void halfReadFramesThatTogetherExceedTheMemoryAllFinish() throws Exception {
        byte[] frame = WireClient.frame(Apis.PRODUCE, 9, 0, produce(0, new byte[3 * MIB]));
        startServer(memoryFor(frame.length));
        List<CompletableFuture<Integer>> responses = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            WireClient client = server.connect();
            client.writeRaw(Arrays.copyOf(frame, 40_000));
            responses.add(CompletableFuture.supplyAsync(
                    () -> {
                        try (client) {
                            client.writeRaw(Arrays.copyOfRange(frame, 40_000, frame.length));
                            return client.readRaw().getInt();
                        }
                    },
                    OWN_THREAD));
        }

        for (int i = 0; i < responses.size(); i++) {
            server.nextProduce().answer(new ProduceResponseData());
        }
        assertThat(responses).allMatch(answer -> answer.join() == 0);
    }

    @Test
    void aClaimedLengthCostsNoMemoryUntilItsBytesArrive() {
        startServer(Map.of());
        try (var client = server.connect()) {
            client.writeRaw(ByteBuffer.allocate(100).putInt(100_000_000).array());

            eventually().until(() -> server.scrape().contains("klamm_request_memory_bytes 32768"));
        }
    }

    @Test
    void anIdleConnectionIsClosedButOneThatWaitsForAResponseIsNot() throws Exception {
        startServer(Map.of("connections.max.idle.ms", "300"));
        try (var waiting = server.connect()) {
            var sent = waiting.write(Apis.FETCH, 12, new FetchRequestData());
            var poll = server.nextFetch();
            try (var idle = server.connect()) {
                assertThat(idle.isClosedByBroker()).isTrue();
            }

            poll.answer(new FetchResponseData().setSessionId(3));
            assertThat(waiting.read(sent).sessionId()).isEqualTo(3);
        }
    }

    @Test
    void askingForTelemetrySubscriptionsKeepsNoConnectionOpen() throws Exception {
        startServer(Map.of("connections.max.idle.ms", "300"));
        try (var idle = server.connect()) {
            ScriptedServer.eventually()
                    .untilAsserted(() -> assertThatThrownBy(() -> idle.send(
                                    Apis.GET_TELEMETRY_SUBSCRIPTIONS, new GetTelemetrySubscriptionsRequestData()))
                            .isInstanceOf(UncheckedIOException.class));
        }
    }

    private static byte[] hex(String digits) {
        return HexFormat.of().parseHex(digits.replace(" ", ""));
    }
}
