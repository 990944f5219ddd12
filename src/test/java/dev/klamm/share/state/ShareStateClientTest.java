package dev.klamm.share.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.loop.Loop;
import dev.klamm.metadata.Features;
import dev.klamm.metadata.InternalTopic;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.peer.InterBrokerCalls;
import dev.klamm.peer.Peer;
import dev.klamm.protocol.Api;
import dev.klamm.protocol.UpdateMetadata;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.stream.IntStream;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.CoordinatorNotAvailableException;
import org.junit.jupiter.api.Test;

/** The client of broker 1, whose own coordinator always succeeds, and whose requests to broker 2 are never answered. */
class ShareStateClientTest {
    private static final Uuid TOPIC = new Uuid(7, 7);
    private static final ShareKey KEY = new ShareKey("workers", TOPIC, 0);

    private final SteppedLoop loop = new SteppedLoop();
    private final MetadataCache metadata = new MetadataCache();
    private final Features features = new Features();
    private final List<String> created = new ArrayList<>();
    private final SilentPeer peer = new SilentPeer();
    private final ShareStateClient client = new ShareStateClient(
            loop,
            new ShareStateClient.Dependencies(
                    1, metadata, features, call -> Future.succeededFuture(StateOutcome.DONE), topic -> {
                        created.add(topic);
                        return Promise.<Void>promise().future();
                    }),
            new InterBrokerCalls(metadata::image, "PLAINTEXT", endpoint -> peer, Long.MAX_VALUE));

    @Test
    void theTopicIsCreatedOnceAndOnlyInAFinalizedCluster() {
        assertThat(client.initialize(KEY, 1, 0).cause()).hasMessageContaining("klamm finalize");
        assertThat(created).isEmpty();

        features.onFinalized();
        Future<Void> call = client.initialize(KEY, 1, 0);
        loop.advance(1000);
        assertThat(created).containsExactly(InternalTopic.SHARE_GROUP_STATE);
        assertThat(call.isComplete()).isFalse();
        lead(1);
        loop.advance(1000);
        assertThat(call.succeeded()).isTrue();
    }

    @Test
    void callsShareARequestAndLeaveABrokerThatHangsOnceItIsReplaced() {
        lead(2);
        List<Future<Void>> calls = IntStream.range(0, 3)
                .mapToObj(index -> client.delete(new ShareKey("workers", TOPIC, index), 1))
                .toList();
        loop.advance(1000);
        assertThat(peer.responses).hasSize(1);
        assertThat(calls).noneMatch(Future::isComplete);

        lead(1);
        loop.advance(1000);
        assertThat(calls).allMatch(Future::succeeded);
    }

    @Test
    void aBrokerThatClosesTheConnectionIsTriedUntilTheDeadline() {
        lead(2);
        Future<Void> call = client.delete(KEY, 1);
        while (loop.nowMs() < ShareStateClient.RETRY_FOR_MS + 1000) {
            assertThat(call.isComplete() && loop.nowMs() < ShareStateClient.RETRY_FOR_MS)
                    .isFalse();
            loop.advance(100);
            peer.responses.forEach(response -> response.tryFail("closed"));
        }
        assertThat(call.cause())
                .isInstanceOf(CoordinatorNotAvailableException.class)
                .hasMessageContaining("Broker 2 did not answer");
    }

    @Test
    void theCallsThatWaitAreBounded() {
        lead(2);
        for (int i = 0; i < ShareStateClient.MAX_CALLS; i++) {
            client.delete(KEY, 1);
        }
        assertThat(client.delete(KEY, 1).cause()).hasMessageContaining("Too many calls");
    }

    private void lead(int broker) {
        features.onFinalized();
        var partition = new UpdateMetadata.Partition(0, 1, broker, 0, List.of(broker), 0, List.of(1, 2), List.of());
        var topic = new UpdateMetadata.Topic(InternalTopic.SHARE_GROUP_STATE, new Uuid(1, 1), List.of(partition));
        var other = new UpdateMetadata.Broker(
                2, List.of(new UpdateMetadata.Endpoint(9092, "127.0.0.1", "PLAINTEXT", (short) 0)), null, false);
        metadata.update(
                new UpdateMetadata.Request(1, false, UpdateMetadata.FULL, 1, 1, List.of(topic), List.of(other), 0));
    }

    private static final class SilentPeer implements Peer {
        final List<Promise<?>> responses = new ArrayList<>();

        @Override
        public <Q, R> Future<R> send(Api<Q, R> api, short version, Q request, long timeoutMs) {
            return Future.future(responses::add);
        }

        @Override
        public <Q, R> Future<Held<R>> sendAndHold(Api<Q, R> api, short version, Q request, long timeoutMs) {
            throw new AssertionError();
        }

        @Override
        public void onDisconnect(Runnable listener) {}

        @Override
        public void close() {}
    }

    private static final class SteppedLoop implements Loop {
        private record Due(long atMs, Runnable task) {}

        private final PriorityQueue<Due> tasks = new PriorityQueue<>(Comparator.comparingLong(Due::atMs));
        private long nowMs;

        void advance(long durationMs) {
            long endMs = nowMs + durationMs;
            while (!tasks.isEmpty() && tasks.element().atMs <= endMs) {
                nowMs = tasks.element().atMs;
                tasks.remove().task.run();
            }
            nowMs = endMs;
        }

        @Override
        public long nowMs() {
            return nowMs;
        }

        @Override
        public long wallClockMs() {
            return nowMs;
        }

        @Override
        public void execute(Runnable task) {
            schedule(0, task);
        }

        @Override
        public Timer schedule(long delayMs, Runnable task) {
            var due = new Due(nowMs + delayMs, task);
            tasks.add(due);
            return () -> tasks.remove(due);
        }
    }
}
