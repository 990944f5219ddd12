package dev.klamm.log;

import io.vertx.core.Future;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Answers a log's reads on its owner's thread: from the tail or from what was read ahead, and else through a worker. */
final class LogReads {
    private final LogFiles files;
    private final LogSearch search;
    private final ReadAhead ahead;
    private final Errands errands;
    private final Supplier<Tail> currentTail;
    private final boolean internal;
    /** The last truncation. Reads wait for it, and start again if there has been another when they return. */
    private Future<Void> truncation = Future.succeededFuture();

    LogReads(LogFiles files, Errands errands, Supplier<Tail> currentTail, boolean internal) {
        this.files = files;
        this.search = new LogSearch(files);
        this.ahead = new ReadAhead(files, System::nanoTime);
        this.errands = errands;
        this.currentTail = currentTail;
        this.internal = internal;
    }

    void onTruncating(Future<Void> done) {
        truncation = done;
        ahead.clear();
    }

    boolean isTruncating() {
        return !truncation.isComplete();
    }

    Future<@Nullable CommittedSlice> read(long offset, long limitOffset, int maxBytes, boolean committed) {
        Future<Void> before = truncation;
        if (!before.isComplete()) {
            return before.compose(done -> read(offset, limitOffset, maxBytes, committed));
        }
        Tail tail = currentTail.get();
        if (offset < files.startOffset || offset > tail.endOffset()) {
            return Future.failedFuture(LogSearch.outOfRange(offset, files.startOffset, tail.endOffset()));
        }
        long limit = Math.min(limitOffset, tail.endOffset());
        if (offset >= limit || tail.hasNothingBetween(offset, limit) || isDeferred()) {
            return Future.succeededFuture();
        }
        boolean listsAborted = committed && AbortedRange.anyFrom(files, offset);
        List<AbortedTransaction> aborted = listsAborted ? tail.tryListAborted(offset, limit) : List.of();
        LogSlice recent = aborted == null ? null : tail.tryRead(offset, limit, maxBytes);
        if (aborted != null && recent != null) {
            return Future.succeededFuture(new CommittedSlice(recent, aborted));
        }
        LogSlice warm = listsAborted ? null : ahead.tryRead(offset, limit, maxBytes);
        if (warm != null) {
            return Future.succeededFuture(new CommittedSlice(warm, List.of()));
        }
        int aheadBytes = ahead.bytesFor(offset, maxBytes);
        return searching(() -> Optional.ofNullable(
                        isDeferred() ? null : search.read(offset, limit, maxBytes, listsAborted, aheadBytes)))
                .compose(found -> {
                    if (before.equals(truncation)) {
                        found.map(LogSearch.Found::ahead).ifPresent(ahead::add);
                        return Future.succeededFuture(
                                found.map(LogSearch.Found::records).orElse(null));
                    }
                    found.ifPresent(stale -> stale.records().slice().release());
                    return read(offset, limitOffset, maxBytes, committed);
                });
    }

    void forgetStaleRanges() {
        ahead.dropStale();
    }

    Future<TimestampedOffset> firstAtOrAfter(long timestampMs, long limitOffset) {
        return searching(() -> search.firstAtOrAfter(timestampMs, limitOffset));
    }

    Future<TimestampedOffset> firstWithMaxTimestamp(long limitOffset) {
        return searching(() -> search.firstWithMaxTimestamp(limitOffset));
    }

    /**
     * A fetch holds a file open for each partition that has records, until it is answered. One that would hold too many
     * gets the other partitions in its next round. A coordinator would take an empty read for the end of its log.
     */
    private boolean isDeferred() {
        return !internal && files.directory.openFiles().isScarce();
    }

    private <T> Future<T> searching(LogFiles.Task<T> task) {
        return errands.run(() -> files.reading(task));
    }
}
