package dev.klamm.log.dir;

import dev.klamm.config.TopicConfig;
import dev.klamm.log.FileLog;
import dev.klamm.log.Log;
import dev.klamm.log.cleaner.Compaction;
import dev.klamm.log.cleaner.CompactionScheduler;
import dev.klamm.log.files.LogFiles;
import dev.klamm.log.io.BlockingExecutor;
import dev.klamm.log.io.DirectoryExecutor;
import dev.klamm.log.producer.ProducerSnapshots;
import dev.klamm.log.producer.ProducerStateManager;
import dev.klamm.log.segment.Segment;
import io.vertx.core.Future;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/** A partition's folder in the {@link LogManager}. A thread attaches to it in order to use it as a {@link Log}. */
public final class StoredLog {
    private final LogDirectory parent;
    private final LogFiles files;
    private final CompactionScheduler compactions;
    /** Up to date only while no thread is attached. */
    private volatile ProducerStateManager producers;

    private volatile @Nullable FileLog attached;
    private volatile boolean needsRecovery;

    StoredLog(LogDirectory parent, LogFiles files, ProducerStateManager producers) {
        this.parent = parent;
        this.files = files;
        this.compactions = new CompactionScheduler(files);
        this.producers = producers;
    }

    public TopicPartition partition() {
        return files.partition();
    }

    /** {@link Uuid#ZERO_UUID} for a log that Kafka wrote without a topic id, until it is given one. */
    public Uuid topicId() {
        return files.topicId();
    }

    /** The one of {@code log.dirs} that holds this log. */
    public Path directory() {
        return parent.path();
    }

    /** The settings that its owner has given it, or null if it has no owner. */
    public @Nullable TopicConfig config() {
        FileLog log = attached;
        return log == null ? null : log.config();
    }

    /** The threads for this log's blocking work. */
    public DirectoryExecutor work() {
        return parent.work();
    }

    /** Makes the calling thread the log's owner. It does not block. */
    public Log attach(BlockingExecutor disk, TopicConfig config) {
        requireDetached();
        FileLog log = new FileLog(files, producers, compactions, disk, config);
        attached = log;
        return log;
    }

    /** Called by the owner, who makes no more calls on the log. Once this completes, it may be attached again. */
    public Future<Void> detach() {
        FileLog log = attached;
        if (log == null) {
            return Future.succeededFuture();
        }
        return log.close().map(last -> {
            producers = last;
            attached = null;
            return null;
        });
    }

    /** Makes the next start recover this log: shutdown neither stores its state nor writes the clean marker. */
    public void requireRecovery() {
        needsRecovery = true;
    }

    public LogFiles files() {
        return files;
    }

    ProducerStateManager producers() {
        requireDetached();
        return producers;
    }

    LogDirectory parent() {
        return parent;
    }

    /** The last compaction that the owner offered, in whatever state. */
    @Nullable
    Compaction compaction() {
        return compactions.last();
    }

    void requireDetached() {
        if (attached != null) {
            throw new IllegalStateException(partition() + " still has an owner.");
        }
    }

    boolean canClose() {
        return attached == null && !needsRecovery;
    }

    /** Blocks. Puts everything on disk with a snapshot at the end, so that the next start has nothing to recover. */
    void close() throws IOException {
        Segment active = files.active();
        boolean hasUnstoredState = active.pendingIndexEntries() > 0
                || (files.sizeBytes() > 0 && !files.epochs().hasFile());
        if (hasUnstoredState
                || active.endOffset() > Math.min(files.snapshots().newestOffset(), files.recoveryPoint())) {
            active.indexMaxTimestamp();
            files.storeAtNextFlush(ProducerSnapshots.capture(producers, active.endOffset()));
            files.flush();
        }
        files.segments().forEach(Segment::close);
    }
}
