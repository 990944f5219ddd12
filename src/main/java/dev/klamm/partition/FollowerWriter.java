package dev.klamm.partition;

import dev.klamm.log.Log;
import dev.klamm.log.producer.LeaderOffsets;
import dev.klamm.loop.Loop;
import dev.klamm.record.Batches;
import io.vertx.core.Future;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.BooleanSupplier;
import org.apache.kafka.common.errors.CorruptRecordException;
import org.apache.kafka.common.errors.KafkaStorageException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes a follower's log match its leader's. Each call needs exclusive use of the log until it completes. */
final class FollowerWriter {
    private static final Logger LOG = LoggerFactory.getLogger(FollowerWriter.class);

    private FollowerWriter() {}

    /** {@code bufferIsReleased} turns true if a disk stall fails the call, since the fetcher then frees its buffer. */
    static Future<Void> apply(
            FetchOutcome fetched, BooleanSupplier bufferIsReleased, Log log, SafeTruncation truncation, Loop loop) {
        if (fetched instanceof FetchOutcome.Records records) {
            var leader = new LeaderOffsets(records.highWatermark(), records.firstRetriableOffset());
            return append(records.batches().duplicate(), leader, bufferIsReleased, log, loop.wallClockMs())
                    .andThen(done -> {
                        // Also on a full disk: advancing to the leader's start offset is what frees space.
                        if (done.succeeded() || done.cause() instanceof KafkaStorageException) {
                            long committed = Math.min(records.highWatermark(), log.endOffset());
                            log.setHighWatermark(Math.max(log.highWatermark(), committed));
                            log.advanceStartOffset(records.logStartOffset());
                        }
                    });
        }
        if (fetched instanceof FetchOutcome.Diverged diverged) {
            // The next fetch shows whether older epochs differ too.
            return truncation.truncateTo(truncation.divergenceFrom(diverged.leaders()));
        }
        var range = (FetchOutcome.OutOfRange) fetched;
        if (log.endOffset() < range.leaderStartOffset()) {
            LOG.info(
                    "{} starts anew at offset {}: its leader has deleted all before",
                    log.partition(),
                    range.leaderStartOffset());
            return truncation.skipTo(range.leaderStartOffset());
        }
        return truncation.truncateTo(range.leaderEndOffset());
    }

    /** Consumes the buffer's whole batches. */
    private static Future<Void> append(
            ByteBuffer batches, LeaderOffsets leader, BooleanSupplier bufferIsReleased, Log log, long wallClockMs) {
        if (bufferIsReleased.getAsBoolean()) {
            return Future.failedFuture(DiskWaiters.refusal());
        }
        try {
            while (Batches.isComplete(batches)) {
                if (!Batches.hasValidCrc(batches)) {
                    log.writeStaged();
                    return Future.failedFuture(
                            new CorruptRecordException("the batch from offset " + log.endOffset() + " on is damaged"));
                }
                ByteBuffer batch = batches.slice(batches.position(), Batches.sizeBytes(batches));
                if (Batches.baseOffset(batch) < log.endOffset() || !log.hasRoomFor(batch, wallClockMs)) {
                    log.writeStaged();
                    return prepareFor(batch, log, wallClockMs)
                            .compose(cleared -> append(batches, leader, bufferIsReleased, log, wallClockMs));
                }
                batches.position(batches.position() + batch.remaining());
                log.appendAsFollower(batch, leader, wallClockMs);
            }
            log.writeStaged();
            return Future.succeededFuture();
        } catch (IOException e) {
            return Future.failedFuture(e);
        }
    }

    private static Future<Void> prepareFor(ByteBuffer batch, Log log, long wallClockMs) {
        long baseOffset = Batches.baseOffset(batch);
        if (baseOffset >= log.endOffset()) {
            return log.makeRoomFor(batch, wallClockMs);
        }
        if (log.startOffset() == log.endOffset()) {
            return log.restartAt(baseOffset); // The leader's start offset lies inside this batch.
        }
        return Future.failedFuture(new CorruptRecordException(
                "the batch at offset " + baseOffset + " overlaps the log, which ends at " + log.endOffset()));
    }
}
