package dev.klamm.transaction;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.metadata.BrokerIdentity;
import dev.klamm.peer.ControllerClient;
import dev.klamm.protocol.Api;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.apache.kafka.common.message.AllocateProducerIdsResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ProducerIdManagerTest implements ControllerClient {
    private final Vertx vertx = Vertx.vertx();
    private final Queue<Future<AllocateProducerIdsResponseData>> responses = new ConcurrentLinkedQueue<>();
    private final Queue<Future<Void>> recordings = new ConcurrentLinkedQueue<>();
    private final ProducerIdManager ids = new ProducerIdManager(
            vertx.getOrCreateContext(),
            this,
            new BrokerIdentity(1, "id"),
            () -> recordings.isEmpty() ? Future.succeededFuture() : recordings.remove());

    @AfterEach
    void close() {
        vertx.close().await();
    }

    @Test
    void aProducerWaitsThroughAChangeOfController() {
        responses.add(Future.failedFuture(new IOException("gone")));
        responses.add(Future.succeededFuture(
                new AllocateProducerIdsResponseData().setErrorCode(Errors.NOT_CONTROLLER.code())));
        responses.add(block(5_000, 1_000));

        assertThat(ids.next().await()).isEqualTo(5_000);
    }

    @Test
    void blocksFetchedAheadAreUsedUpInOrderWithNoControllerLeft() {
        responses.addAll(List.of(block(10, 2), block(70, 2)));
        ids.prefetch();

        assertThat(Stream.generate(() -> ids.next().await()).limit(4)).containsExactly(10L, 11L, 70L, 71L);
    }

    @Test
    void aBlockThatCouldNotBeRecordedIsNeverUsed() {
        responses.addAll(List.of(block(0, 1_000), block(1_000, 1_000)));
        recordings.add(Future.failedFuture("ZooKeeper is older than the disks"));

        assertThat(ids.next().await()).isEqualTo(1_000);
    }

    @Override
    @SuppressWarnings("unchecked")
    public <Q, R> Future<R> send(Api<Q, R> api, Q request, long timeoutMs) {
        return responses.isEmpty() ? Future.failedFuture("No controller") : (Future<R>) responses.remove();
    }

    private static Future<AllocateProducerIdsResponseData> block(long start, int length) {
        return Future.succeededFuture(
                new AllocateProducerIdsResponseData().setProducerIdStart(start).setProducerIdLen(length));
    }
}
