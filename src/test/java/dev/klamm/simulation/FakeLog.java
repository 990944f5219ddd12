package dev.klamm.simulation;

import dev.klamm.config.TopicConfig;
import dev.klamm.log.AppendResult;
import dev.klamm.log.CommittedSlice;
import dev.klamm.log.LocalTier;
import dev.klamm.log.Log;
import dev.klamm.log.LogIntegrity;
import dev.klamm.log.TimestampedOffset;
import dev.klamm.log.files.EpochEnd;
import dev.klamm.log.files.OffsetSpan;
import dev.klamm.log.files.ResumePoint;
import dev.klamm.log.io.LogSlice;
import dev.klamm.log.producer.ActiveProducer;
import dev.klamm.log.producer.AppendOrigin;
import dev.klamm.log.producer.InMemoryProducerState;
import dev.klamm.log.producer.LeaderOffsets;
import dev.klamm.record.Batches;
import io.vertx.core.Future;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.OffsetOutOfRangeException;

/**
 * A log in memory that outlives its process, and knows which of its records a loss of power could lose. {@link
 * FakeLogContractTest} checks that it behaves like the real one.
 */
final class FakeLog implements Log {
    record Slice(ByteBuffer bytes, Runnable onRelease) implements LogSlice {
        @Override
        public int sizeBytes() {
            return bytes.capacity();
        }

        @Override
        public int firstBatchBytes() {
            return Batches.sizeBytes(bytes);
        }

        @Override
        public void copyTo(ByteBuffer target, int skipBytes) {
            target.put(bytes.slice(skipBytes, target.remaining()));
        }

        @Override
        public void release() {
            onRelease.run();
        }
    }

    /** One batch per record, so an index is an offset. */
    final List<SingleRecordBatch> batches = new ArrayList<>();

    private final FakeDisk disk;
    private final TopicPartition partition;
    private final Uuid topicId;
    /** Where each leader epoch starts. */
    private final NavigableMap<Integer, Long> epochs = new TreeMap<>();

    private InMemoryProducerState producers = new InMemoryProducerState();

    /** Of this incarnation. */
    private AtomicInteger openSlices = new AtomicInteger();

    private TopicConfig config;
    private Future<Void> truncation = Future.succeededFuture();
    private long flushedOffset;
    private long highWatermark;
    private long checkpointedHighWatermark;

    FakeLog(FakeDisk disk, TopicPartition partition, Uuid topicId, TopicConfig config) {
        this.disk = disk;
        this.partition = partition;
        this.topicId = topicId;
        this.config = config;
    }

    FakeLog copy() {
        var copy = new FakeLog(disk, partition, topicId, config);
        batches.forEach(copy::append);
        copy.flushedOffset = flushedOffset;
        copy.checkpointedHighWatermark = checkpointedHighWatermark;
        return copy;
    }

    int openSlices() {
        return openSlices.get();
    }

    boolean holds(long offset, long value) {
        return offset < endOffset() && batches.get((int) offset).value() == value;
    }

    /** Leaves what the next incarnation finds: the records below this offset, and the last checkpoint. */
    void recoverUpTo(long offset) {
        truncation = Future.succeededFuture(); // A truncation under way ended with the process.
        openSlices = new AtomicInteger();
        dropFrom(offset);
        highWatermark = Math.min(checkpointedHighWatermark, offset);
    }

    @Override
    public TopicPartition partition() {
        return partition;
    }

    @Override
    public Uuid topicId() {
        return topicId;
    }

    @Override
    public TopicConfig config() {
        return config;
    }

    @Override
    public void reconfigure(TopicConfig newConfig) {
        config = newConfig;
    }

    @Override
    public long startOffset() {
        return 0;
    }

    @Override
    public long endOffset() {
        return batches.size();
    }

    @Override
    public long flushedOffset() {
        return flushedOffset;
    }

    @Override
    public long sizeBytes() {
        return batches.stream().mapToLong(batch -> batch.bytes().capacity()).sum();
    }

    @Override
    public long highWatermark() {
        return highWatermark;
    }

    @Override
    public void setHighWatermark(long offset) {
        if (truncation.isComplete()) {
            long before = highWatermark;
            highWatermark = Math.max(0, Math.min(offset, endOffset()));
            for (long at = before; at < highWatermark; at++) {
                disk.observer.onCommitted(this, batches.get((int) at));
            }
            producers.onCommitted(highWatermark);
        }
        disk.onCall(InjectedException.Site.LOG_WRITE);
    }

    @Override
    public long lastStableOffset() {
        return producers.stableOffset(highWatermark);
    }

    @Override
    public boolean hasOpenTransaction(long producerId, short producerEpoch) {
        return producers.hasOpenTransaction(producerId, producerEpoch);
    }

    @Override
    public void requireRoomForProducer(ByteBuffer batch) {
        // A simulated broker has no heap to run out of.
    }

    @Override
    public boolean knowsProducer(long producerId) {
        return producers.knows(producerId);
    }

    @Override
    public List<ActiveProducer> activeProducers() {
        return disk.disabledRule == DisabledRule.LOG_HIDES_ITS_PRODUCERS ? List.of() : producers.active();
    }

    @Override
    public boolean hasRoomFor(ByteBuffer batch, long wallClockMs) {
        return true;
    }

    @Override
    public Future<Void> makeRoomFor(ByteBuffer batch, long wallClockMs) {
        return Future.succeededFuture();
    }

    @Override
    public AppendResult appendAsLeader(ByteBuffer bytes, AppendOrigin origin, int leaderEpoch, long wallClockMs) {
        long original = producers.admit(bytes, origin);
        if (original >= 0) {
            return new AppendResult(original, original, -1);
        }
        new SingleRecordBatch(bytes.slice()).place(endOffset(), leaderEpoch);
        SingleRecordBatch batch = SingleRecordBatch.copyOf(bytes);
        batch.takeOneOffset();
        append(batch);
        disk.observer.onWritten(this);
        disk.onCall(InjectedException.Site.LOG_WRITE);
        return new AppendResult(batch.offset(), batch.offset(), -1);
    }

    @Override
    public long firstRetriableOffset() {
        return 0;
    }

    @Override
    public void appendAsFollower(ByteBuffer bytes, LeaderOffsets leader, long wallClockMs) {
        if (Batches.baseOffset(bytes) != endOffset()) { // Nothing is compacted here, so there are no gaps either.
            throw new IllegalArgumentException("A batch at offset " + Batches.baseOffset(bytes) + " cannot follow "
                    + partition + ", which ends at " + endOffset() + ".");
        }
        append(SingleRecordBatch.copyOf(bytes));
        disk.onCall(InjectedException.Site.LOG_WRITE);
    }

    @Override
    public void writeStaged() {
        disk.onCall(InjectedException.Site.LOG_WRITE);
    }

    @Override
    public Future<Void> flush() {
        disk.onCall(InjectedException.Site.LOG_WRITE);
        long written = endOffset();
        return disk.later(() -> flushedOffset = Math.min(endOffset(), Math.max(flushedOffset, written)));
    }

    @Override
    public Future<LogSlice> read(long offset, long limitOffset, int maxBytes) {
        if (!truncation.isComplete()) {
            return truncation.compose(done -> read(offset, limitOffset, maxBytes));
        }
        disk.onCall(InjectedException.Site.LOG_READ);
        if (offset < 0 || offset > endOffset()) {
            return Future.failedFuture(new OffsetOutOfRangeException("Offset " + offset + " is outside the log."));
        }
        List<SingleRecordBatch> found = new ArrayList<>();
        int sizeBytes = 0;
        for (int at = (int) offset; at < Math.min(limitOffset, endOffset()); at++) {
            int batchBytes = batches.get(at).bytes().capacity();
            if (!found.isEmpty() && batchBytes > maxBytes - sizeBytes) {
                break;
            }
            found.add(batches.get(at));
            sizeBytes += batchBytes;
        }
        if (found.isEmpty()) {
            return Future.succeededFuture();
        }
        ByteBuffer bytes = ByteBuffer.allocate(sizeBytes);
        found.forEach(batch -> bytes.put(batch.bytes().array()));
        openSlices.incrementAndGet();
        boolean staysOpen = offset == 0 && disk.disabledRule == DisabledRule.LOG_MISSES_A_RELEASE;
        var slice = new Slice(bytes.flip(), staysOpen ? () -> {} : openSlices::decrementAndGet);
        return disk.isCold() ? disk.later(() -> {}).map(slice) : Future.succeededFuture(slice);
    }

    @Override
    public Future<CommittedSlice> readCommitted(long offset, long limitOffset, int maxBytes) {
        return read(offset, limitOffset, maxBytes)
                .map(slice -> slice == null ? null : new CommittedSlice(slice, producers.abortedFrom(offset)));
    }

    @Override
    public Future<TimestampedOffset> offsetForTimestamp(long timestampMs, long limitOffset) {
        throw new UnsupportedOperationException("Simulated clients do not search by time");
    }

    @Override
    public Future<TimestampedOffset> offsetOfMaxTimestamp(long limitOffset) {
        throw new UnsupportedOperationException("Simulated clients do not search by time");
    }

    @Override
    public void beginEpoch(int leaderEpoch) {
        if (epochs.isEmpty() || epochs.lastKey() != leaderEpoch) {
            epochs.entrySet().removeIf(epoch -> epoch.getKey() > leaderEpoch || epoch.getValue() >= endOffset());
            epochs.putIfAbsent(leaderEpoch, endOffset());
        }
    }

    @Override
    public int lastBatchEpoch() {
        return batches.isEmpty() || disk.disabledRule == DisabledRule.LOG_HIDES_ITS_EPOCHS
                ? EpochEnd.NO_EPOCH
                : batches.get(batches.size() - 1).leaderEpoch();
    }

    @Override
    public int epochAt(long offset) {
        for (var epoch : epochs.descendingMap().entrySet()) {
            if (epoch.getValue() <= offset && offset <= endOffset()) {
                return epoch.getKey();
            }
        }
        return EpochEnd.NO_EPOCH;
    }

    @Override
    public EpochEnd endOf(int leaderEpoch) {
        Map.Entry<Integer, Long> next = epochs.higherEntry(leaderEpoch);
        if (next == null || leaderEpoch < 0) {
            return epochs.containsKey(leaderEpoch) ? new EpochEnd(leaderEpoch, endOffset()) : EpochEnd.UNKNOWN;
        }
        return new EpochEnd(Objects.requireNonNullElse(epochs.floorKey(leaderEpoch), leaderEpoch), next.getValue());
    }

    @Override
    public Future<Void> setAsideFrom(long offset) {
        return disk.later(() -> disk.keep(strayFrom(offset)));
    }

    FakeDisk.Stray strayFrom(long offset) {
        return new FakeDisk.Stray(partition, topicId, List.copyOf(batches.subList((int) offset, batches.size())));
    }

    @Override
    public Future<Void> truncateTo(long offset) {
        if (offset >= endOffset()) {
            epochs.values().removeIf(start -> start >= endOffset());
            return Future.succeededFuture();
        }
        truncation = disk.later(() -> {
            FakeDisk.Stray tail = strayFrom(offset);
            dropFrom(offset);
            disk.onErased(tail);
        });
        return truncation;
    }

    @Override
    public Future<Void> restartAt(long offset) {
        throw new UnsupportedOperationException("Simulated logs have no retention");
    }

    @Override
    public Future<Void> resumeAt(ResumePoint point) {
        throw new UnsupportedOperationException("No simulated topic is tiered.");
    }

    @Override
    public List<OffsetSpan> damage() {
        return List.of();
    }

    @Override
    public LogIntegrity integrity() {
        throw new UnsupportedOperationException("No simulated log is damaged.");
    }

    @Override
    public long purgedOffset() {
        return 0;
    }

    @Override
    public boolean mayHaveCompactedFrom(long offset) {
        return false;
    }

    @Override
    public Future<Void> setPurgedOffset(long offset) {
        throw new UnsupportedOperationException("No simulated topic is compacted.");
    }

    @Override
    public void keepTombstonesFrom(long offset) {}

    @Override
    public LocalTier localTier() {
        throw new UnsupportedOperationException("No simulated topic is tiered.");
    }

    @Override
    public void advanceStartOffset(long offset) {
        if (offset > 0) {
            throw new UnsupportedOperationException("Simulated logs have no retention");
        }
    }

    /** Stands in for the kernel's write-back and for the checkpoint of the high watermark. */
    @Override
    public Future<Void> maintain(long wallClockMs) {
        checkpointedHighWatermark = highWatermark;
        return flush();
    }

    private void append(SingleRecordBatch batch) {
        beginEpoch(batch.leaderEpoch());
        batches.add(batch);
        producers.onAppended(batch.bytes());
    }

    private void dropFrom(long offset) {
        batches.subList((int) offset, batches.size()).clear();
        producers = new InMemoryProducerState();
        batches.forEach(batch -> producers.onAppended(batch.bytes()));
        epochs.values().removeIf(start -> start >= offset);
        flushedOffset = Math.min(flushedOffset, offset);
        highWatermark = Math.min(highWatermark, offset);
        checkpointedHighWatermark = Math.min(checkpointedHighWatermark, offset);
    }
}
