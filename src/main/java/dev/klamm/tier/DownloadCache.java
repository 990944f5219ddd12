package dev.klamm.tier;

import dev.klamm.log.MemorySlice;
import dev.klamm.loop.FaultLog;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.errors.KafkaStorageException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A bounded cache of finished and running downloads. All readers of the same bytes share one request, and no thread
 * blocks on another's. Any thread may use it.
 */
final class DownloadCache {
    /** How many blocks past the one that is wanted may be read ahead. */
    static final int BLOCKS_AHEAD = 12;

    /** How many read-ahead blocks share a request, since each request costs time and money. */
    private static final int BLOCKS_PER_REQUEST = 4;

    /** A failure is remembered this long, so that clients that retry at once do not hammer the store. */
    private static final long CACHE_FAILURE_MS = 500;

    /** The limit of waiters for one download. A fetch that times out leaves its waiter behind, and is sent again. */
    private static final int MAX_WAITERS = 1000;

    private static final Logger LOG = LoggerFactory.getLogger(DownloadCache.class);

    private static final class Download {
        final CompletableFuture<Object> result = new CompletableFuture<>();
        volatile long failedNanos;
        int waiters;
        /** It was read ahead, and nobody has asked for it yet. */
        boolean isReadAhead;

        boolean hasExpiredFailure() {
            return result.isCompletedExceptionally()
                    && System.nanoTime() - failedNanos > TimeUnit.MILLISECONDS.toNanos(CACHE_FAILURE_MS);
        }
    }

    private final ObjectStore store;
    private final Executor threads;
    private final long maxBytes;
    private final TierMetrics meters;
    private final Map<ChecksummedRange, Download> byLastUse = new LinkedHashMap<>(16, 0.75f, true);
    private long heldBytes;
    private long readAheadBytes;
    private final FaultLog faults = new FaultLog(LOG);

    DownloadCache(ObjectStore store, Executor threads, long maxBytes, TierMetrics meters) {
        this.store = store;
        this.threads = threads;
        this.maxBytes = maxBytes;
        this.meters = meters;
    }

    CompletableFuture<SegmentManifest> manifest(RemoteLogHead head) {
        ChecksummedRange object = head.manifest();
        return object == null
                ? CompletableFuture.completedFuture(SegmentManifest.EMPTY)
                : get(
                        object,
                        SegmentManifest.class,
                        () -> SegmentManifest.read(object.get(store, SegmentManifest.VERSION)));
    }

    /** Makes the next read of the manifest go to the store. A running download is kept, since it does so already. */
    synchronized void forgetManifest(RemoteLogHead head) {
        ChecksummedRange object = head.manifest();
        Download download = byLastUse.get(object);
        if (object != null && download != null && download.result.isDone()) {
            byLastUse.remove(object);
            onDropped(object, download);
        }
    }

    CompletableFuture<RemoteSegmentIndex> index(ChecksummedRange object) {
        return get(
                object,
                RemoteSegmentIndex.class,
                () -> RemoteSegmentIndex.read(object.get(store, RemoteSegmentIndex.VERSION)));
    }

    CompletableFuture<MemorySlice> block(ChecksummedRange range) {
        return get(range, MemorySlice.class, () -> new MemorySlice(range.get(store)));
    }

    /**
     * Starts a request for the first few of a reader's next blocks that are not cached. Read-ahead may fill only part
     * of the cache, or many readers would evict each other's blocks before using them. It may fill 3/4 for a reader
     * whose next blocks are missing, and 3/8 for one that has a request's worth cached.
     */
    synchronized void readAhead(List<ChecksummedRange> next) {
        int first = 0;
        while (first < next.size() && find(next.get(first)) != null) {
            first++;
        }
        if (first > BLOCKS_AHEAD - BLOCKS_PER_REQUEST) {
            return;
        }
        long allowedBytes = first < BLOCKS_PER_REQUEST ? maxBytes / 4 * 3 : maxBytes / 8 * 3;
        Map<ChecksummedRange, Download> blocks = new LinkedHashMap<>();
        for (int i = first; i < next.size() && blocks.size() < BLOCKS_PER_REQUEST; i++) {
            ChecksummedRange block = next.get(i);
            if ((i > first && !block.follows(next.get(i - 1)))
                    || byLastUse.containsKey(block)
                    || readAheadBytes + block.sizeBytes() > allowedBytes
                    || !makeRoom(block.sizeBytes())) {
                break;
            }
            Download ahead = addDownload(block);
            ahead.isReadAhead = true;
            readAheadBytes += block.sizeBytes();
            blocks.put(block, ahead);
        }
        if (!blocks.isEmpty()) {
            start(blocks.values(), () -> downloadBlocks(blocks));
        }
    }

    CompletableFuture<ByteBuffer> snapshot(ChecksummedRange object) {
        return get(object, ByteBuffer.class, () -> object.get(store)).thenApply(ByteBuffer::duplicate);
    }

    synchronized long heldBytes() {
        return heldBytes;
    }

    private synchronized <T> CompletableFuture<T> get(ChecksummedRange source, Class<T> type, Callable<T> load) {
        Download download = find(source);
        if (download != null) {
            endReadAhead(source, download);
            if (!download.result.isDone()) {
                if (download.waiters == MAX_WAITERS) {
                    return tooManyReads();
                }
                download.waiters++;
            }
            return download.result.thenApply(type::cast);
        }
        if (!makeRoom(source.sizeBytes())) {
            return tooManyReads();
        }
        Download started = addDownload(source);
        start(List.of(started), () -> complete(source, started, load));
        return started.result.thenApply(type::cast);
    }

    /** Looks up a download and marks it as recently used. An expired failure is dropped here. */
    private @Nullable Download find(ChecksummedRange source) {
        Download download = byLastUse.get(source);
        if (download != null && download.hasExpiredFailure()) {
            byLastUse.remove(source);
            onDropped(source, download);
            return null;
        }
        return download;
    }

    private Download addDownload(ChecksummedRange source) {
        var download = new Download();
        byLastUse.put(source, download);
        heldBytes += source.sizeBytes();
        return download;
    }

    private void onDropped(ChecksummedRange source, Download download) {
        heldBytes -= source.sizeBytes();
        endReadAhead(source, download);
    }

    private void endReadAhead(ChecksummedRange source, Download download) {
        if (download.isReadAhead) {
            download.isReadAhead = false;
            readAheadBytes -= source.sizeBytes();
        }
    }

    private void start(Collection<Download> downloads, Runnable work) {
        try {
            threads.execute(work);
        } catch (RejectedExecutionException closing) {
            downloads.forEach(download -> download.result.completeExceptionally(closing));
        }
    }

    private static <T> CompletableFuture<T> tooManyReads() {
        return CompletableFuture.failedFuture(new KafkaStorageException("Too many remote reads are waiting."));
    }

    /** Evicts only finished downloads, so the bound covers running ones too. An empty cache admits any size. */
    private boolean makeRoom(int sizeBytes) {
        for (var oldest = byLastUse.entrySet().iterator(); heldBytes + sizeBytes > maxBytes && oldest.hasNext(); ) {
            var entry = oldest.next();
            if (entry.getValue().result.isDone()) {
                onDropped(entry.getKey(), entry.getValue());
                oldest.remove();
            }
        }
        return heldBytes + sizeBytes <= maxBytes || heldBytes == 0;
    }

    /** A corrupt block fails only itself. A failed request fails the blocks that had not arrived. */
    private void downloadBlocks(Map<ChecksummedRange, Download> blocks) {
        ChecksummedRange first = blocks.keySet().iterator().next();
        List<Integer> sizes =
                blocks.keySet().stream().map(ChecksummedRange::sizeBytes).toList();
        var awaited = blocks.entrySet().iterator();
        try {
            store.getParts(first.key(), first.position(), sizes, bytes -> {
                var block = awaited.next();
                ChecksummedRange range = block.getKey();
                complete(range, block.getValue(), () -> new MemorySlice(range.verify(bytes)));
            });
        } catch (IOException | RuntimeException | OutOfMemoryError e) {
            awaited.forEachRemaining(block -> fail(block.getValue(), e));
        }
    }

    private void complete(ChecksummedRange source, Download download, Callable<?> load) {
        try {
            Object value = load.call();
            meters.downloadedBytes.add(source.sizeBytes());
            faults.ended(store, "Reads from the remote store work again.");
            download.result.complete(value);
        } catch (Exception | OutOfMemoryError e) {
            fail(download, e);
        }
    }

    private void fail(Download download, Throwable cause) {
        meters.readErrors.increment();
        faults.warn(store, "Cannot read from the remote store: {}", cause.toString());
        download.failedNanos = System.nanoTime();
        download.result.completeExceptionally(cause);
    }
}
