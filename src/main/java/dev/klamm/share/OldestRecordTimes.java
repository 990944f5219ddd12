package dev.klamm.share;

import static dev.klamm.protocol.ShareProgress.UNKNOWN;

import dev.klamm.log.io.LogSlice;
import dev.klamm.loop.Loop;
import dev.klamm.loop.UnexpectedErrors;
import dev.klamm.partition.AnyTierRead;
import dev.klamm.partition.Replica;
import dev.klamm.record.Batches;
import dev.klamm.share.state.ShareKey;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The timestamp at each share partition's start offset, for one data loop. A start offset that stands still is read once,
 * and one that moves is where members have just read.
 */
final class OldestRecordTimes {
    private static final int MAX_REMEMBERED = 10_000;
    private static final int MAX_READS = 256;
    private static final long PATIENCE_MS = 1_000;

    /** Between two reads from the remote tier, and after a read that gave nothing. */
    private static final long PAUSE_MS = 60_000;

    private record Read(long offset, long startedMs, Future<Long> timestampMs) {}

    private final Loop loop;
    private final Map<ShareKey, Read> latest = new LinkedHashMap<>(16, 0.75f, true);
    private int reading;

    OldestRecordTimes(Loop loop) {
        this.loop = loop;
    }

    /** Never fails. It is unknown if the read takes long, and a later call then has its result. */
    Future<Long> at(ShareKey key, Replica replica, long offset) {
        Read read = latest.get(key);
        if (read == null || !stillServes(read, offset, offset < replica.log().startOffset())) {
            if (reading >= MAX_READS) {
                return Future.succeededFuture(UNKNOWN);
            }
            read = new Read(offset, loop.nowMs(), read(replica, offset));
            latest.put(key, read);
            if (latest.size() > MAX_REMEMBERED) {
                latest.remove(latest.keySet().iterator().next());
            }
        }
        return read.timestampMs.isComplete() ? read.timestampMs : orUnknown(read);
    }

    private boolean stillServes(Read read, long offset, boolean isRemote) {
        boolean isRecent = loop.nowMs() - read.startedMs < PAUSE_MS;
        if (!read.timestampMs.isComplete() || read.timestampMs.result() == UNKNOWN) {
            return isRecent && (isRemote || offset == read.offset);
        }
        return offset == read.offset || (isRemote && isRecent && offset > read.offset);
    }

    private Future<Long> read(Replica replica, long offset) {
        reading++;
        return Loop.attempt(() -> AnyTierRead.of(replica, offset, Batches.HEADER_BYTES))
                .map(found -> timestampIn(found.slice()))
                .transform(outcome -> {
                    reading--;
                    if (outcome.failed()) {
                        UnexpectedErrors.stopBrokerIfError(outcome.cause());
                    }
                    return Future.succeededFuture(outcome.succeeded() ? outcome.result() : UNKNOWN);
                });
    }

    private Future<Long> orUnknown(Read read) {
        long waitMs = read.startedMs + PATIENCE_MS - loop.nowMs();
        if (waitMs <= 0) {
            return Future.succeededFuture(UNKNOWN);
        }
        Promise<Long> first = Promise.promise();
        loop.schedule(waitMs, () -> first.tryComplete(UNKNOWN));
        read.timestampMs.onSuccess(first::tryComplete);
        return first.future();
    }

    private static long timestampIn(@Nullable LogSlice slice) {
        if (slice == null) {
            return UNKNOWN;
        }
        try {
            ByteBuffer header = ByteBuffer.allocate(Math.min(slice.sizeBytes(), Batches.HEADER_BYTES));
            slice.copyTo(header, 0);
            return Math.max(UNKNOWN, Batches.maxTimestamp(header.flip()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            slice.release();
        }
    }
}
