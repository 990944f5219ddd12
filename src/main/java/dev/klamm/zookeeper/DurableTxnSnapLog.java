package dev.klamm.zookeeper;

import dev.klamm.config.DirectoryNames;
import java.io.File;
import java.io.IOException;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.utils.Utils;
import org.apache.zookeeper.server.DataTree;
import org.apache.zookeeper.server.Request;
import org.apache.zookeeper.server.persistence.FileTxnSnapLog;

/**
 * ZooKeeper's files, made safe against a power cut of their only server. ZooKeeper flushes the content of its transaction
 * log, but no directory.
 */
final class DurableTxnSnapLog extends FileTxnSnapLog {
    // A member's threads take turns at the log, so these need no lock.
    private volatile boolean nextAppendCreatesFile = true;
    private volatile boolean hasUnsyncedName;

    DurableTxnSnapLog(File directory) throws IOException {
        super(directory, directory);
        if (findNRecentSnapshots(1).isEmpty()) {
            DirectoryNames.sync(getDataLogDir().toPath());
        }
    }

    /** ZooKeeper does not flush its first snapshot, and refuses a log that has none. */
    @Override
    public File save(DataTree tree, ConcurrentHashMap<Long, Integer> sessions, boolean flush) throws IOException {
        return super.save(tree, sessions, flush || tree.lastProcessedZxid == 0);
    }

    @Override
    public boolean append(Request request) throws IOException {
        boolean appended = super.append(request);
        if (appended && nextAppendCreatesFile) {
            nextAppendCreatesFile = false;
            hasUnsyncedName = true;
        }
        return appended;
    }

    /** ZooKeeper acknowledges what it has appended once this returns. */
    @Override
    public void commit() throws IOException {
        super.commit();
        if (hasUnsyncedName) {
            Utils.flushDir(getDataLogDir().toPath());
            hasUnsyncedName = false;
        }
    }

    @Override
    public void rollLog() throws IOException {
        super.rollLog();
        nextAppendCreatesFile = true;
    }

    @Override
    public boolean truncateLog(long zxid) {
        nextAppendCreatesFile = true;
        return super.truncateLog(zxid);
    }
}
