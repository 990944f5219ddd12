package dev.klamm.share;

import dev.klamm.log.CommittedSlice;
import dev.klamm.loop.GuardedLoop;
import dev.klamm.partition.LeaderLog;
import io.vertx.core.Future;
import java.util.List;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.OffsetOutOfRangeException;
import org.jspecify.annotations.Nullable;

/** Keeps the {@link BatchRun} from which a share partition delivers next, and reads another when that has run out. */
final class BatchSupply {
    private static final int READ_BYTES = 2 << 20;
    /** How long the batches are assumed to stay in the page cache, and may keep their file open. */
    private static final long KEEP_MS = 1_000;

    private static final long RETRY_MS = 100;

    private final LeaderLog log;
    private final GuardedLoop loop;
    private final Runnable onChange;
    private final Alarm expiry;
    private @Nullable BatchRun run;
    private long readAtMs;
    private boolean readCommitted;
    private long visibleEndAtRead;
    private boolean used;
    private boolean reading;
    private boolean closed;
    private @Nullable ApiException failure;

    /** {@code onChange} runs when a read has ended, or may be tried again. */
    BatchSupply(LeaderLog log, GuardedLoop loop, Runnable onChange) {
        this.log = log;
        this.loop = loop;
        this.onChange = onChange;
        this.expiry = new Alarm(loop, this::dropIfOld);
    }

    /** Null if the log has nothing to show from this offset on, or must be read first. */
    @Nullable
    BatchRun from(long offset, boolean committed) {
        long visibleEnd = log.visibleEnd(committed);
        if (offset >= visibleEnd) {
            return null;
        }
        // An unused run is kept although the log has grown, or a busy log could outrun every read.
        boolean hasGrown = used && visibleEnd != visibleEndAtRead && !isFull();
        if (run != null && (!run.mayHold(offset) || committed != readCommitted || hasGrown)) {
            drop();
        }
        if (run == null && !reading && failure == null) {
            read(offset, committed, visibleEnd);
        }
        return run;
    }

    void onUsed() {
        used = true;
    }

    /** Whether the log has more after the run than one read takes. */
    boolean isFull() {
        return run != null && run.sizeBytes() >= READ_BYTES / 2;
    }

    void onFailure(Throwable cause) {
        drop();
        failure = log.asRefusal(cause);
    }

    /** Why the last read failed. Nothing is read until this has been taken. */
    @Nullable
    ApiException takeFailure() {
        ApiException taken = failure;
        failure = null;
        return taken;
    }

    void close() {
        closed = true;
        expiry.cancel();
        drop();
    }

    private void read(long offset, boolean committed, long visibleEnd) {
        reading = true;
        Future<@Nullable CommittedSlice> read = log.read(offset, READ_BYTES, committed);
        boolean waits = !read.isComplete();
        loop.onComplete(read, outcome -> {
            CommittedSlice found = outcome.result();
            if (found != null) {
                run = new BatchRun(offset, found.slice(), committed ? found.aborted() : List.of());
                readAtMs = loop.nowMs();
                readCommitted = committed;
                visibleEndAtRead = visibleEnd;
                used = false;
            } else if (outcome.failed() && !(outcome.cause() instanceof OffsetOutOfRangeException)) {
                onFailure(outcome.cause());
            } else {
                // Retention was faster, file descriptors are scarce, or compaction has left nothing to show yet.
                loop.schedule(RETRY_MS, () -> endRead(true));
                return;
            }
            endRead(waits);
        });
    }

    private void endRead(boolean announces) {
        reading = false;
        if (closed) {
            drop();
            return;
        }
        dropIfOld();
        if (announces) {
            onChange.run();
        }
    }

    private void dropIfOld() {
        if (run != null && loop.nowMs() < readAtMs + KEEP_MS) {
            expiry.ringBy(readAtMs + KEEP_MS);
        } else {
            drop();
        }
    }

    private void drop() {
        if (run != null) {
            run.release();
            run = null;
        }
    }
}
