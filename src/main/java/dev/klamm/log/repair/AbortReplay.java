package dev.klamm.log.repair;

import dev.klamm.log.files.LogFiles;
import dev.klamm.log.files.LogTruncation;
import dev.klamm.log.producer.ActiveProducer;
import dev.klamm.log.producer.ProducerStateManager;
import dev.klamm.log.segment.AbortedTransaction;
import dev.klamm.log.segment.Segment;
import dev.klamm.record.Batches;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Optional;
import org.apache.kafka.common.errors.CorruptRecordException;
import org.jspecify.annotations.Nullable;

/** Derives the entries of transaction indexes from a log's batches, in order. It holds only the open transactions. */
final class AbortReplay {
    private final LogFiles files;
    private final ProducerStateManager producers;
    /** The transactions that began from here on are known. */
    private final long knownFrom;

    private final boolean blind;

    private AbortReplay(LogFiles files, ProducerStateManager producers, long knownFrom, boolean blind) {
        this.files = files;
        this.producers = producers;
        this.knownFrom = knownFrom;
        this.blind = blind;
    }

    /** Blocks. Begins at a segment, with the transactions that are open there, unless earlier damage hides them. */
    static AbortReplay at(Segment segment, LogFiles files) throws IOException {
        try {
            ProducerStateManager producers = files.withFlushLock(
                    () -> files.withSharedLayoutLock(() -> new LogTruncation(files).producersAt(segment.baseOffset())));
            return new AbortReplay(files, producers, files.segments().get(0).baseOffset(), false);
        } catch (CorruptRecordException earlierDamage) {
            return blindAt(segment, files);
        }
    }

    /** Begins at a segment, and knows nothing of the transactions that began before it. */
    static AbortReplay blindAt(Segment segment, LogFiles files) {
        return new AbortReplay(files, new ProducerStateManager(0), segment.baseOffset(), true);
    }

    boolean isBlind() {
        return blind;
    }

    boolean mayHaveOpenTransaction() {
        return blind || producers.unstable().stableOffset(Long.MAX_VALUE) < Long.MAX_VALUE;
    }

    /** The epoch of the producer's open transaction, if it has one. */
    Optional<Short> openEpochOf(long producerId) {
        return producers.describe().stream()
                .filter(producer -> producer.id() == producerId && producer.transactionOffset() >= 0)
                .map(ActiveProducer::epoch)
                .findAny();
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
        boolean mayBeEarlier =
                stored.firstOffset() < (files.mayBeCompacted() ? files.active().baseOffset() : knownFrom);
        if (derived == null) {
            return mayBeEarlier;
        }
        return stored.producerId() == derived.producerId()
                && stored.stableOffset() <= derived.stableOffset()
                && (stored.firstOffset() == derived.firstOffset()
                        || (mayBeEarlier && stored.firstOffset() < derived.firstOffset()));
    }
}
