package dev.klamm.group;

import dev.klamm.loop.BatchingLoop;
import dev.klamm.loop.Loop;
import dev.klamm.metadata.InternalTopic;
import dev.klamm.partition.TxnMarker;
import dev.klamm.partition.TxnVerification;
import dev.klamm.partition.internal.InternalLogs;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.TreeMap;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;

/** One partition of an internal topic, whose leadership and failures the test decides. */
final class MemoryLog implements InternalLogs {
    private static final TopicPartition PARTITION = new TopicPartition(InternalTopic.CONSUMER_OFFSETS, 0);

    private final TreeMap<Long, MemoryRecords> byLastOffset = new TreeMap<>();
    private LeadershipListener listener;
    private Future<Void> committed = Future.succeededFuture();
    private Errors nextError = Errors.NONE;
    private boolean appendsDespiteError;
    private int loads;

    void lead(int leaderEpoch) {
        listener.onLeader(PARTITION, leaderEpoch);
    }

    void resign() {
        listener.onResigned(PARTITION);
    }

    /** Nothing counts as committed until the promise is completed. */
    synchronized Promise<Void> stall() {
        Promise<Void> caughtUp = Promise.promise();
        committed = caughtUp.future();
        return caughtUp;
    }

    synchronized void failNextAppend(Errors error, boolean reachesLog) {
        nextError = error;
        appendsDespiteError = reachesLog;
    }

    synchronized long add(MemoryRecords records) {
        long baseOffset = byLastOffset.isEmpty() ? 0 : byLastOffset.lastKey() + 1;
        var batch = records.batches().iterator().next();
        batch.setLastOffset(baseOffset + batch.lastOffset() - batch.baseOffset());
        byLastOffset.put(batch.lastOffset(), records);
        return baseOffset;
    }

    synchronized List<MemoryRecords> batches() {
        return List.copyOf(byLastOffset.values());
    }

    synchronized int loads() {
        return loads;
    }

    @Override
    public void watchLeadership(String topic, LeadershipListener newListener) {
        listener = newListener;
    }

    @Override
    public synchronized Future<Long> appendCommitted(
            TopicPartition partition, int leaderEpoch, ByteBuffer batch, long timeoutMs) {
        Errors error = nextError;
        nextError = Errors.NONE;
        long baseOffset = error == Errors.NONE || appendsDespiteError ? add(MemoryRecords.readableRecords(batch)) : -1;
        return error == Errors.NONE ? onceCommitted(baseOffset) : Future.failedFuture(error.exception());
    }

    @Override
    public Future<Void> appendMarker(TopicPartition partition, int leaderEpoch, TxnMarker marker, long timeoutMs) {
        return appendCommitted(partition, leaderEpoch, marker.toBatch(0), timeoutMs)
                .mapEmpty();
    }

    @Override
    public Future<Void> verifyTransaction(TopicPartition partition, TxnVerification verification) {
        return Future.succeededFuture();
    }

    @Override
    public synchronized Future<Long> awaitCommitted(TopicPartition partition, int leaderEpoch, long timeoutMs) {
        loads++;
        return onceCommitted(byLastOffset.isEmpty() ? 0 : byLastOffset.lastKey() + 1);
    }

    @Override
    public synchronized Future<ByteBuffer> readCommitted(
            TopicPartition partition, int leaderEpoch, long offset, int maxBytes) {
        var next = byLastOffset.ceilingEntry(offset);
        return Future.succeededFuture(
                next == null ? ByteBuffer.allocate(0) : next.getValue().buffer());
    }

    private Future<Long> onceCommitted(long offset) {
        Future<Long> outcome = committed.map(offset);
        Loop caller = BatchingLoop.current();
        return caller.ask(caller, () -> outcome);
    }
}
