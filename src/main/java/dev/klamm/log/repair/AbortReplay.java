package dev.klamm.log.repair;

import dev.klamm.log.files.LogFiles;
import dev.klamm.log.files.LogTruncation;
import dev.klamm.log.producer.ProducerStateManager;
import dev.klamm.log.segment.AbortedTransaction;
import dev.klamm.log.segment.Segment;
import dev.klamm.record.Batches;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Derives the entries of transaction indexes from a log's batches, in order. It holds only the open transactions. */
public final class AbortReplay {
    private final ProducerStateManager producers;
    private final long exactFrom;

    private AbortReplay(LogFiles files, ProducerStateManager producers, long knownFrom) {
        this.producers = producers;
        this.exactFrom = Math.max(knownFrom, Math.max(files.cleanedOffset(), files.purgedOffset()));
    }

    /** Blocks. Begins at a segment, with the transactions that are open there. Throws if damage hides them. */
    static AbortReplay at(Segment segment, LogFiles files) throws IOException {
        ProducerStateManager producers = files.withFlushLock(
                () -> files.withSharedLayoutLock(() -> new LogTruncation(files).producersAt(segment.baseOffset())));
        return new AbortReplay(files, producers, files.segments().get(0).baseOffset());
    }

    /** Begins at a segment, and knows nothing of the transactions that began before it. */
    static AbortReplay blindAt(Segment segment, LogFiles files) {
        return new AbortReplay(files, new ProducerStateManager(0), segment.baseOffset());
    }

    /** Takes the next batch, of which the header is enough unless it is a marker. Returns what it aborts. */
    @Nullable
    AbortedTransaction next(ByteBuffer batch) {
        if (!Batches.isTransactional(batch)) {
            return null;
        }
        AbortedTransaction aborted = producers.onAppended(batch, 0);
        producers.forget(Batches.producerId(batch));
        producers.unstable().onCommitted(Long.MAX_VALUE);
        return aborted;
    }

    /**
     * Whether the stored entry of a marker agrees with the derived one. A transaction may have begun earlier than the
     * replay shows, if retention or compaction has removed its first batches.
     */
    boolean agrees(@Nullable AbortedTransaction stored, @Nullable AbortedTransaction derived) {
        if (stored == null) {
            return derived == null;
        }
        boolean mayBeEarlier = stored.firstOffset() < exactFrom;
        if (derived == null) {
            return mayBeEarlier;
        }
        return stored.producerId() == derived.producerId()
                && stored.stableOffset() <= derived.stableOffset()
                && (stored.firstOffset() == derived.firstOffset()
                        || (mayBeEarlier && stored.firstOffset() < derived.firstOffset()));
    }
}
