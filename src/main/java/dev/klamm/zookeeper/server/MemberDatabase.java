package dev.klamm.zookeeper.server;

import dev.klamm.config.StartupException;
import dev.klamm.zookeeper.server.MemberStatusResult.Activity;
import dev.klamm.zookeeper.server.MemberStatusResult.Status;
import dev.klamm.zookeeper.znode.ClusterIdZnode;
import dev.klamm.zookeeper.znode.CounterZnode;
import dev.klamm.zookeeper.znode.ZnodePaths;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.jute.InputArchive;
import org.apache.jute.Record;
import org.apache.zookeeper.server.DataNode;
import org.apache.zookeeper.server.DataTree.ProcessTxnResult;
import org.apache.zookeeper.server.ZKDatabase;
import org.apache.zookeeper.server.util.ZxidUtils;
import org.apache.zookeeper.txn.TxnDigest;
import org.apache.zookeeper.txn.TxnHeader;

/** A member's znodes. It derives the member's status, and lets a leader's snapshot be refused before it is stored. */
final class MemberDatabase extends ZKDatabase {
    /** Throws to refuse the snapshot that has this status. */
    interface SnapshotCheck {
        void require(Status snapshot) throws IOException;
    }

    private final EpochFiles epochs;
    private final DataDirectory directory;
    private final EnsembleView view;
    private final Optional<String> clusterOfLogs;
    private final SnapshotCheck check;

    MemberDatabase(
            DurableTxnSnapLog files,
            DataDirectory directory,
            EnsembleView view,
            Optional<String> clusterOfLogs,
            SnapshotCheck check) {
        super(files);
        this.epochs = files.epochs();
        this.directory = directory;
        this.view = view;
        this.clusterOfLogs = clusterOfLogs;
        this.check = check;
        // Followers get their data from memory only. An old log on disk may be cut, and would pass its gap on.
        setSnapshotSizeFactor(-1);
    }

    Optional<EnsembleMembership> membership() {
        return Optional.ofNullable(getNode(EnsembleMembership.PATH))
                .map(DataNode::getData)
                .flatMap(EnsembleMembership::parse);
    }

    Status status(Activity activity) {
        long zxid = getDataTreeLastProcessedZxid();
        boolean blank = getNode("/").getChildren().stream().allMatch("zookeeper"::equals);
        // A standalone server writes in epoch 0, and an ensemble never does.
        boolean lone = !blank && (ZxidUtils.getEpochFromZxid(zxid) == 0 || directory.wasSoleMember());
        Optional<String> clusterId = Optional.ofNullable(getNode(ZnodePaths.CLUSTER_ID))
                .map(DataNode::getData)
                .flatMap(MemberDatabase::idIn);
        // A crash at the first start can leave an uncommitted id. A controller epoch proves that it was committed.
        Optional<String> committedId = clusterId.filter(id -> getNode(ZnodePaths.CONTROLLER_EPOCH) != null);
        return new Status(
                activity,
                zxid,
                blank,
                lone,
                clusterId,
                committedId.or(() -> clusterOfLogs),
                counters(),
                Optional.empty());
    }

    @Override
    public long loadDataBase() throws IOException {
        long zxid = super.loadDataBase();
        epochs.repair(ZxidUtils.getEpochFromZxid(zxid));
        if (view.isSole()) {
            membership().ifPresent(this::requireConsentToRunAlone);
        }
        return zxid;
    }

    /** A change of the members is in force from here on, so a leader counts its next proposal by it. */
    @Override
    public ProcessTxnResult processTxn(TxnHeader header, Record transaction, TxnDigest digest) {
        ProcessTxnResult result = super.processTxn(header, transaction, digest);
        if (EnsembleMembership.PATH.equals(result.path)) {
            view.onData(this::membership);
        }
        return result;
    }

    /** This changes only memory, which is reloaded from disk if the snapshot is refused. */
    @Override
    public void deserializeSnapshot(InputArchive snapshot) throws IOException {
        super.deserializeSnapshot(snapshot);
        try {
            check.require(status(Activity.SYNCHRONIZING));
        } catch (IOException | RuntimeException refusal) {
            clear();
            throw refusal;
        }
    }

    /** The session of each registered broker, by its id. */
    Map<Integer, Long> brokerSessions() {
        Map<Integer, Long> sessions = new HashMap<>();
        String prefix = ZnodePaths.BROKER_IDS + "/";
        getEphemerals()
                .forEach((session, paths) -> paths.stream()
                        .filter(path -> path.matches(prefix + "\\d{1,9}"))
                        .forEach(path -> sessions.put(Integer.valueOf(path.substring(prefix.length())), session)));
        return sessions;
    }

    /** The other members may be a majority that goes on without this one. */
    private void requireConsentToRunAlone(EnsembleMembership membership) {
        if (!directory.wasSoleMember()) {
            throw new StartupException(
                    "zookeeper.embedded.servers names only this broker, but its data is of the ensemble "
                            + membership.toSetting() + ".",
                    "List those members. Only if the others are stopped and their data is lost for good, create the"
                            + " empty file " + directory.soleMemberFile() + " to go on with this one's.");
        }
    }

    private Map<Integer, Long> counters() {
        Map<Integer, Long> counters = new HashMap<>();
        for (int id : view.membership().ids()) {
            DataNode node = getNode(ZnodePaths.counter(id));
            try {
                counters.put(
                        id,
                        node == null ? 0 : CounterZnode.parse(node.getData()).value());
            } catch (IllegalArgumentException garbled) {
                // The counter stays unknown here. Its broker reports the malformed znode.
            }
        }
        return Map.copyOf(counters);
    }

    private static Optional<String> idIn(byte[] znode) {
        try {
            return Optional.of(ClusterIdZnode.parse(znode).id());
        } catch (IllegalArgumentException garbled) { // The broker reports it.
            return Optional.empty();
        }
    }
}
