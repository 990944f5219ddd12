package dev.klamm.zookeeper.server;

import dev.klamm.config.ParentDirectories;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.utils.Utils;
import org.apache.zookeeper.server.DataTree;
import org.apache.zookeeper.server.Request;
import org.apache.zookeeper.server.persistence.FileTxnSnapLog;
import org.apache.zookeeper.server.persistence.SnapStream;
import org.apache.zookeeper.server.persistence.TxnLog.TxnIterator;
import org.apache.zookeeper.server.persistence.Util;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * ZooKeeper's snapshots and transaction log, with three fixes. ZooKeeper never flushes a directory, so a power cut
 * could lose a new log file of a standalone server. When it shuts down after a failed flush, it flushes again and
 * acknowledges, although a second fsync can succeed after the first lost the data. And it does not notice that it has
 * loaded less than it wrote, which a {@link FlushedState} shows.
 */
final class DurableTxnSnapLog extends FileTxnSnapLog {
    private static final Logger LOG = LoggerFactory.getLogger(DurableTxnSnapLog.class);

    /** ZooKeeper has no exception of its own for it. */
    private static final String CHECKSUM_FAILURE = "CRC check failed";

    private final ServerFailure failure;
    private final FlushedStateFile flushed;
    /** Guarded by this object's lock, as is the next field. */
    private final UnflushedTail tail;

    private final List<Long> unflushedZxids = new ArrayList<>();
    private volatile boolean hasTruncated;

    DurableTxnSnapLog(File directory, ServerFailure failure) throws IOException {
        super(directory, directory);
        this.failure = failure;
        this.flushed = new FlushedStateFile(getDataLogDir().toPath());
        this.tail = new UnflushedTail(getDataLogDir().toPath());
        if (findNRecentSnapshots(1).isEmpty()) {
            ParentDirectories.sync(getDataLogDir().toPath());
        }
    }

    EpochFiles epochs() {
        return new EpochFiles(getSnapDir().toPath(), flushed);
    }

    /** Throws {@link DamagedDataException} unless the files hold all that this server has acknowledged. */
    @Override
    public long restore(DataTree tree, Map<Long, Integer> sessions, PlayBackListener listener) throws IOException {
        try {
            SnapshotChecksums.skipDamaged(findNRecentSnapshots(Integer.MAX_VALUE).stream()
                    .filter(File::isFile)
                    .toList());
            if (findMostRecentSnapshot() == null) {
                requireWhole(new ReplayCheck(flushed.state(), 0)); // ZooKeeper would start anew, with no replay.
            }
            return super.restore(tree, sessions, listener);
        } catch (FileNotFoundException | FileSystemException cannotOpen) {
            throw cannotOpen;
        } catch (IOException | RuntimeException e) {
            failure.requireNone(); // A failed write says nothing about the data.
            throw new DamagedDataException(Objects.toString(e.getMessage(), "a file ends too early"), e);
        }
    }

    /**
     * A follower writes what its leader sends only to a snapshot, and not to its log, if it got a snapshot or had to
     * truncate. ZooKeeper asks for a flush in the first case alone. No older snapshot could stand in for such a one,
     * nor for the very first, so these are always flushed, also when they are overwritten.
     */
    @Override
    public File save(DataTree tree, ConcurrentHashMap<Long, Integer> sessions, boolean flush) throws IOException {
        return failure.guard(() -> {
            long zxid = tree.lastProcessedZxid;
            boolean isCopied = flush || hasTruncated;
            File snapshot = super.save(
                    tree, sessions, isCopied || zxid == flushed.state().copiedZxid());
            if (isCopied) {
                Utils.flushDir(getSnapDir().toPath());
                flushed.updateDurably(state -> state.withCopied(zxid));
                hasTruncated = false;
            }
            return snapshot;
        });
    }

    @Override
    public synchronized boolean append(Request request) throws IOException {
        return failure.guard(() -> {
            if (request.getHdr() != null) {
                tail.onAppend(request.getHdr().getZxid(), request.getSerializeData().length);
                unflushedZxids.add(request.getHdr().getZxid());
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
            flushed.update(this::withUnflushedZxids);
            unflushedZxids.clear();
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

    /**
     * ZooKeeper cuts only its logs, and would load the same transactions from a snapshot. And where the logs lack that
     * very zxid, it keeps the next one.
     */
    @Override
    public synchronized boolean truncateLog(long zxid) {
        try {
            return failure.guard(() -> {
                deleteAbove(zxid, "snapshot");
                flushed.updateDurably(state -> state.truncatedTo(zxid));
                hasTruncated = true;
                unflushedZxids.clear();
                tail.clear();
                tail.onRoll();
                boolean isCut = super.truncateLog(lastLoggedUpTo(zxid));
                deleteAbove(zxid, "log");
                return isCut;
            });
        } catch (IOException reported) {
            return false;
        }
    }

    /** Refused after a failure: the member would read its unflushed transactions back, and vote with their zxid. */
    @Override
    public long fastForwardFromEdits(DataTree tree, Map<Long, Integer> sessions, PlayBackListener listener)
            throws IOException {
        failure.requireNone();
        var check = new ReplayCheck(flushed.state(), tree.lastProcessedZxid);
        try {
            super.fastForwardFromEdits(tree, sessions, (header, transaction, digest) -> {
                check.onTransaction(header.getZxid());
                listener.onTxnLoaded(header, transaction, digest);
            });
        } catch (IOException e) {
            boolean isPastAllFlushed =
                    !flushed.state().lastZxids().isEmpty() && check.damage().isEmpty();
            if (!CHECKSUM_FAILURE.equals(e.getMessage()) || !isPastAllFlushed || !cutTornEnd(tree.lastProcessedZxid)) {
                throw e;
            }
        }
        requireWhole(check);
        return tree.lastProcessedZxid;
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

    /**
     * A power cut may store only some pages of a transaction. Returns false unless that can be what follows the zxid.
     */
    private boolean cutTornEnd(long lastZxid) throws IOException {
        File newest =
                Util.sortDataDir(getDataLogDir().listFiles(), "log", false).get(0);
        if (Util.getZxidFromName(newest.getName(), "log") > lastZxid + 1) {
            return false;
        }
        readTxnLog(lastZxid).close(); // Throws if the damage lies before that zxid, where a replay only skips.
        Path copy = newest.toPath().resolveSibling("damaged-" + newest.getName());
        Files.copy(newest.toPath(), copy, StandardCopyOption.REPLACE_EXISTING);
        LOG.warn(
                "The embedded ZooKeeper cuts a torn transaction off the end of its log, and keeps the file as {}.",
                copy);
        return super.truncateLog(lastZxid);
    }

    /** Snapshots and logs share one directory. */
    private void deleteAbove(long zxid, String prefix) throws IOException {
        for (File file : Util.sortDataDir(getSnapDir().listFiles(), prefix, false)) {
            if (Util.getZxidFromName(file.getName(), prefix) > zxid) {
                Files.delete(file.toPath());
            }
        }
        Utils.flushDir(getSnapDir().toPath());
    }

    /** The zxid itself if all logs begin after it. */
    private long lastLoggedUpTo(long zxid) throws IOException {
        long last = zxid;
        try (TxnIterator log = readTxnLog(zxid, false)) {
            for (; log.getHeader() != null && log.getHeader().getZxid() <= zxid; log.next()) {
                last = log.getHeader().getZxid();
            }
        }
        return last;
    }

    private FlushedState withUnflushedZxids(FlushedState before) {
        FlushedState state = before;
        for (long zxid : unflushedZxids) {
            state = state.withLogged(zxid);
        }
        return state;
    }

    private static void requireWhole(ReplayCheck check) throws IOException {
        Optional<String> damage = check.damage();
        if (damage.isPresent()) {
            throw new IOException(damage.get());
        }
    }
}
