package dev.klamm.tier;

import dev.klamm.log.BatchRun;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.errors.KafkaStorageException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What has been read from the store, or is being read, within a bound. All who want the same bytes share one request,
 * and no thread waits for another's. Any thread may use it.
 */
final class Downloads {
    /** A failure is remembered this long, so that clients that retry at once do not hammer the store. */
    private static final long FAILURE_MS = 500;

    /** A fetch that gives up leaves its wait behind, and asks again. */
    private static final int MAX_WAITS = 1000;

    private static final Logger LOG = LoggerFactory.getLogger(Downloads.class);
    private static final long WARNING_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(30);

    private static final class Download {
        final CompletableFuture<Object> result = new CompletableFuture<>();
        volatile long endedNanos;
        int waits;

        boolean hasFailedLongAgo() {
            return result.isCompletedExceptionally()
                    && System.nanoTime() - endedNanos > TimeUnit.MILLISECONDS.toNanos(FAILURE_MS);
        }
    }

    private final ObjectStore store;
    private final Executor threads;
    private final long maxBytes;
    private final TierMeters meters;
    private final Map<Checked, Download> byLastUse = new LinkedHashMap<>(16, 0.75f, true);
    private long heldBytes;
    private long warnedNanos = System.nanoTime() - WARNING_INTERVAL_NANOS;

    Downloads(ObjectStore store, Executor threads, long maxBytes, TierMeters meters) {
        this.store = store;
        this.threads = threads;
        this.maxBytes = maxBytes;
        this.meters = meters;
    }

    CompletableFuture<Manifest> manifest(Head head) {
        Checked object = head.manifest();
        return object == null
                ? CompletableFuture.completedFuture(Manifest.EMPTY)
                : get(object, Manifest.class, () -> Manifest.read(object.get(store, Manifest.VERSION)));
    }

    CompletableFuture<SegmentIndex> index(Checked object) {
        return get(object, SegmentIndex.class, () -> SegmentIndex.read(object.get(store, SegmentIndex.VERSION)));
    }

    CompletableFuture<BatchRun> block(Checked range) {
        return get(range, BatchRun.class, () -> new BatchRun(range.get(store)));
    }

    CompletableFuture<ByteBuffer> snapshot(Checked object) {
        return get(object, ByteBuffer.class, () -> object.get(store)).thenApply(ByteBuffer::duplicate);
    }

    synchronized long heldBytes() {
        return heldBytes;
    }

    private synchronized <T> CompletableFuture<T> get(Checked what, Class<T> type, Callable<T> load) {
        Download download = byLastUse.get(what);
        if (download != null && !download.hasFailedLongAgo()) {
            if (!download.result.isDone()) {
                if (download.waits == MAX_WAITS) {
                    return tooMany();
                }
                download.waits++;
            }
            return download.result.thenApply(type::cast);
        }
        if (byLastUse.remove(what) != null) {
            heldBytes -= what.sizeBytes();
        }
        if (!makeRoom(what.sizeBytes())) {
            return tooMany();
        }
        var started = new Download();
        byLastUse.put(what, started);
        heldBytes += what.sizeBytes();
        try {
            threads.execute(() -> run(what, started, load));
        } catch (RejectedExecutionException closing) {
            started.result.completeExceptionally(closing);
        }
        return started.result.thenApply(type::cast);
    }

    private static <T> CompletableFuture<T> tooMany() {
        return CompletableFuture.failedFuture(new KafkaStorageException("Too many remote reads are waiting."));
    }

    /** Unfinished downloads stay, so the bound holds for them too. One that exceeds it alone is let in. */
    private boolean makeRoom(int sizeBytes) {
        for (var oldest = byLastUse.entrySet().iterator(); heldBytes + sizeBytes > maxBytes && oldest.hasNext(); ) {
            var entry = oldest.next();
            if (entry.getValue().result.isDone()) {
                heldBytes -= entry.getKey().sizeBytes();
                oldest.remove();
            }
        }
        return heldBytes + sizeBytes <= maxBytes || heldBytes == 0;
    }

    private void run(Checked what, Download download, Callable<?> load) {
        try {
            Object value = load.call();
            meters.downloadedBytes.add(what.sizeBytes());
            download.result.complete(value);
        } catch (Exception | OutOfMemoryError e) {
            meters.readErrors.increment();
            warn(e);
            download.endedNanos = System.nanoTime();
            download.result.completeExceptionally(e);
        }
    }

    private synchronized void warn(Throwable cause) {
        if (System.nanoTime() - warnedNanos >= WARNING_INTERVAL_NANOS) {
            warnedNanos = System.nanoTime();
            LOG.warn("Cannot read from the remote store: {}", cause.toString());
        }
    }
}
