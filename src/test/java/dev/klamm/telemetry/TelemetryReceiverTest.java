package dev.klamm.telemetry;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.config.ClientMetricsSubscription;
import dev.klamm.metrics.Metrics;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.PushTelemetryRequestData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class TelemetryReceiverTest {
    private final Vertx vertx = Vertx.vertx();
    private final TelemetryStore store = new TelemetryStore();
    private final TelemetryReceiver receiver = new TelemetryReceiver(vertx, store, new Metrics());
    private final Semaphore released = new Semaphore(0);

    @AfterEach
    void close() {
        vertx.close().await();
    }

    @Test
    void aClientsAnswerDoesNotWaitForTheSlowPushOfAnother() throws InterruptedException {
        synchronized (store) { // The first push stays on the worker until this block ends.
            assertThat(push("eve").isComplete()).isFalse();

            assertThat(push("ann").result()).isEqualTo(Errors.NONE);
            assertThat(released.availablePermits()).isZero();
        }

        released.acquire(2);
        assertThat(store.all()).map(metrics -> metrics.client().user()).containsExactly("eve", "ann");
    }

    private Future<Errors> push(String user) {
        var instance = new ClientInstance(
                new TelemetryClient(Uuid.ONE_UUID, user, "app", "127.0.0.1", 1, "", ""),
                List.of(new ClientMetricsSubscription("all", List.of("*"), 1000, Map.of())));
        ByteBuffer metrics = ByteBuffer.wrap(OtlpSamples.payload(OtlpSamples.gauge("value", 1)));
        return receiver.receive(instance, new PushTelemetryRequestData().setMetrics(metrics), released::release);
    }
}
