package dev.klamm.partition.internal;

import dev.klamm.log.Log;
import dev.klamm.log.io.LogSlice;
import dev.klamm.partition.AppendRequest;
import dev.klamm.partition.LogPosition;
import dev.klamm.partition.Partitions;
import dev.klamm.partition.Replica;
import dev.klamm.partition.RoleListener;
import dev.klamm.partition.RoleListeners;
import dev.klamm.partition.TxnMarker;
import dev.klamm.partition.TxnVerification;
import io.vertx.core.Future;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/** {@link InternalLogs} on this broker's replicas. */
public record LocalInternalLogs(Partitions partitions, RoleListeners roles) implements InternalLogs {
    @Override
    public void watchLeadership(String topic, LeadershipListener listener) {
        Set<TopicPartition> led = ConcurrentHashMap.newKeySet();
        roles.add(new RoleListener() {
            @Override
            public void onLeader(TopicPartition partition, int leaderEpoch) {
                if (partition.topic().equals(topic)) {
                    led.add(partition);
                    listener.onLeader(partition, leaderEpoch);
                }
            }

            @Override
            public void onFollower(
                    TopicPartition partition, Uuid topicId, int leader, int leaderEpoch, LogPosition position) {
                onStopped(partition);
            }

            @Override
            public void onStopped(TopicPartition partition) {
                if (led.remove(partition)) {
                    listener.onResigned(partition);
                }
            }
        });
    }

    @Override
    public Future<Long> appendCommitted(TopicPartition partition, int leaderEpoch, ByteBuffer batch, long timeoutMs) {
        var append = new AppendRequest(
                partition, batch, AppendRequest.Acks.ALL, timeoutMs, new AppendRequest.Coordinator(leaderEpoch));
        return partitions.append(append, () -> {}).map(AppendRequest.Result::baseOffset);
    }

    @Override
    public Future<Void> appendMarker(TopicPartition partition, int leaderEpoch, TxnMarker marker, long timeoutMs) {
        return partitions.appendMarker(partition, leaderEpoch, marker, timeoutMs);
    }

    @Override
    public Future<Void> verifyTransaction(TopicPartition partition, TxnVerification verification) {
        return partitions.withReplica(
                partition, replica -> replica.writer().verifications().verify(verification));
    }

    @Override
    public Future<Long> awaitCommitted(TopicPartition partition, int leaderEpoch, long timeoutMs) {
        long deadlineMs = partitions.callerLoop().nowMs() + timeoutMs;
        return partitions.withReplica(
                partition,
                replica -> endAfterQueuedAppends(replica).compose(endOffset -> {
                    replica.requireLeadership(leaderEpoch);
                    return replica.hwUpdater()
                            .awaitCommitted(endOffset, deadlineMs)
                            .map(endOffset);
                }));
    }

    @Override
    public Future<ByteBuffer> readCommitted(TopicPartition partition, int leaderEpoch, long offset, int maxBytes) {
        return partitions.withReplica(partition, replica -> {
            replica.requireLeadership(leaderEpoch);
            Log log = replica.log();
            long from = Math.max(offset, log.startOffset());
            if (from >= log.highWatermark()) {
                return copy(null);
            }
            return replica.watchRead(
                    log.read(from, log.highWatermark(), maxBytes).compose(LocalInternalLogs::copy));
        });
    }

    private static Future<Long> endAfterQueuedAppends(Replica replica) {
        return replica.diskWaiters()
                .unlessStalled(() -> replica.queue()
                        .exclusively(() -> Future.succeededFuture(replica.log().endOffset())));
    }

    private static Future<ByteBuffer> copy(@Nullable LogSlice slice) {
        if (slice == null) {
            return Future.succeededFuture(ByteBuffer.allocate(0));
        }
        try {
            ByteBuffer bytes = ByteBuffer.allocate(slice.sizeBytes());
            slice.copyTo(bytes, 0);
            return Future.succeededFuture(bytes.clear());
        } catch (IOException e) {
            return Future.failedFuture(e);
        } finally {
            slice.release();
        }
    }
}
