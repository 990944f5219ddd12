package dev.klamm.zookeeper.server;

import dev.klamm.config.ParentDirectories;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.utils.Utils;
import org.apache.zookeeper.server.DataTree;
import org.apache.zookeeper.server.Request;
import org.apache.zookeeper.server.persistence.FileTxnSnapLog;
import org.apache.zookeeper.server.persistence.SnapStream;

/**
 * ZooKeeper's snapshots and transaction log, with two fixes. ZooKeeper never flushes a directory, so a power cut could
 * lose a new log file of a standalone server. And when it shuts down after a failed flush, it flushes again and
 * acknowledges, although a second fsync can succeed after the first lost the data.
 */
final class DurableTxnSnapLog extends FileTxnSnapLog {
    private final ServerFailure failure;
    /** Guarded by this object's lock. */
    private final UnflushedTail tail;

    DurableTxnSnapLog(File directory, ServerFailure failure) throws IOException {
        super(directory, directory);
        this.failure = failure;
        this.tail = new UnflushedTail(getDataLogDir().toPath());
        if (findNRecentSnapshots(1).isEmpty()) {
            ParentDirectories.sync(getDataLogDir().toPath());
        }
    }

    /** Flushes the first snapshot. ZooKeeper does not, yet refuses to load a transaction log with no snapshot. */
    @Override
    public File save(DataTree tree, ConcurrentHashMap<Long, Integer> sessions, boolean flush) throws IOException {
        return failure.guard(() -> super.save(tree, sessions, flush || tree.lastProcessedZxid == 0));
    }

    @Override
    public synchronized boolean append(Request request) throws IOException {
        return failure.guard(() -> {
            if (request.getHdr() != null) {
                tail.onAppend(request.getHdr().getZxid(), request.getSerializeData().length);
            }
            return super.append(request);
        });
    }

    /** ZooKeeper acknowledges what it has appended once this returns. */
    @Override
    public synchronized void commit() throws IOException {
        failure.guard(() -> {
            super.commit();
            if (tail.hasNewFile()) {
                Utils.flushDir(getDataLogDir().toPath());
            }
            tail.clear();
            return true;
        });
    }

    @Override
    public synchronized void rollLog() throws IOException {
        failure.guard(() -> {
            super.rollLog();
            tail.onRoll();
            return true;
        });
    }

    @Override
    public synchronized boolean truncateLog(long zxid) {
        if (failure.cause().isPresent()) {
            return false;
        }
        tail.clear();
        tail.onRoll();
        return super.truncateLog(zxid);
    }

    /** Refused after a failure: the member would read its unflushed transactions back, and vote with their zxid. */
    @Override
    public long fastForwardFromEdits(DataTree tree, Map<Long, Integer> sessions, PlayBackListener listener)
            throws IOException {
        failure.requireNone();
        return super.fastForwardFromEdits(tree, sessions, listener);
    }

    /** Removes what a failure has left half written. It may be repeated until it succeeds. */
    synchronized void discardUnfinished() throws IOException {
        try {
            close();
        } catch (IOException unflushable) {
            close(); // The first call closed the log despite the error. This one waits for a running snapshot.
        }
        tail.truncate();
        // ZooKeeper would skip a torn snapshot, but the server may need its disk space. If it is the only snapshot, it
        // is kept as evidence that there was data.
        List<File> newest = findNRecentSnapshots(2);
        if (newest.size() == 2 && !SnapStream.isValidSnapshot(newest.get(0))) {
            Files.delete(newest.get(0).toPath());
        }
    }
}
