package dev.klamm.network;

import static dev.klamm.network.ScriptedServer.produce;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.protocol.Apis;
import dev.klamm.testing.WireClient;
import io.vertx.core.Vertx;
import java.util.Arrays;
import org.apache.kafka.common.message.ProduceResponseData;
import org.junit.jupiter.api.Test;

/** Separate from the other tests of limits, since it takes seconds and does not depend on the transport. */
class StalledSenderTest {
    @Test
    void aClientThatStopsInALargeFrameIsClosedOnceAnotherNeedsItsMemory() throws Exception {
        Vertx vertx = Vertx.vertx();
        byte[] frame = WireClient.frame(Apis.PRODUCE, 9, 5, produce(0, new byte[60_000]));
        try (var server = new ScriptedServer(vertx, 1, ScriptedServer.memoryFor(frame.length));
                var stalled = server.connect();
                var overdrawn = server.connect();
                var next = server.connect()) {
            stalled.writeRaw(Arrays.copyOf(frame, 50_000));
            server.awaitReceived(50_000);
            overdrawn.writeRaw(Arrays.copyOf(frame, 50_000));
            server.awaitReceived(100_000);

            next.writeRaw(frame);
            server.nextProduce().answer(new ProduceResponseData());

            assertThat(next.readRaw().getInt()).isEqualTo(5);
            assertThat(stalled.isClosedByBroker()).isTrue();
        } finally {
            vertx.close().await();
        }
    }
}
