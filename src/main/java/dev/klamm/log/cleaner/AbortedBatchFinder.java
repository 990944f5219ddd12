package dev.klamm.log.cleaner;

import dev.klamm.log.files.AbortedTransactionCollector;
import dev.klamm.log.files.LogFiles;
import dev.klamm.log.segment.AbortedTransaction;
import dev.klamm.record.Batches;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** Finds the aborted batches in one forward scan of a log, loading one window of offsets at a time. */
final class AbortedBatchFinder {
    private static final int WINDOW_OFFSETS = 1 << 16;

    private final LogFiles files;
    private final Map<Long, Queue<AbortedTransaction>> byProducer = new HashMap<>();
    private long windowEnd = -1;

    AbortedBatchFinder(LogFiles files) {
        this.files = files;
    }

    /** Blocks. The aborted transaction of which this is a batch or the marker, if any. */
    @Nullable
    AbortedTransaction abortOf(ByteBuffer batch) throws IOException {
        if (!Batches.isTransactional(batch)) {
            return null;
        }
        long offset = Batches.lastOffset(batch);
        if (offset >= windowEnd) {
            windowEnd = offset + WINDOW_OFFSETS;
            byProducer.clear();
            for (AbortedTransaction aborted :
                    files.reading(() -> AbortedTransactionCollector.between(files, offset, windowEnd))) {
                byProducer
                        .computeIfAbsent(aborted.producerId(), id -> new ArrayDeque<>())
                        .add(aborted);
            }
        }
        Queue<AbortedTransaction> ofProducer = byProducer.get(Batches.producerId(batch));
        if (ofProducer == null) {
            return null;
        }
        while (!ofProducer.isEmpty() && ofProducer.element().lastOffset() < offset) {
            ofProducer.remove();
        }
        AbortedTransaction next = ofProducer.peek();
        return next != null && next.firstOffset() <= offset ? next : null;
    }
}
