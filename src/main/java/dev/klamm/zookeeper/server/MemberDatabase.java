package dev.klamm.zookeeper.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.klamm.zookeeper.server.MemberStatusResult.Activity;
import dev.klamm.zookeeper.server.MemberStatusResult.Status;
import dev.klamm.zookeeper.znode.ClusterIdZnode;
import dev.klamm.zookeeper.znode.CounterZnode;
import dev.klamm.zookeeper.znode.ZnodePaths;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.jute.InputArchive;
import org.apache.zookeeper.common.AtomicFileOutputStream;
import org.apache.zookeeper.server.DataNode;
import org.apache.zookeeper.server.ZKDatabase;
import org.apache.zookeeper.server.persistence.FileTxnSnapLog;
import org.apache.zookeeper.server.quorum.QuorumPeer;
import org.apache.zookeeper.server.util.ZxidUtils;

/** A member's znodes. It derives the member's status, and lets a leader's snapshot be refused before it is stored. */
final class MemberDatabase extends ZKDatabase {
    /** Throws to refuse the snapshot that has this status. */
    interface SnapshotCheck {
        void require(Status snapshot) throws IOException;
    }

    private final DataDirectory directory;
    private final List<Integer> memberIds;
    private final Optional<String> clusterOfLogs;
    private final SnapshotCheck check;

    MemberDatabase(
            FileTxnSnapLog files,
            DataDirectory directory,
            List<Integer> memberIds,
            Optional<String> clusterOfLogs,
            SnapshotCheck check) {
        super(files);
        this.directory = directory;
        this.memberIds = memberIds;
        this.clusterOfLogs = clusterOfLogs;
        this.check = check;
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
        return new Status(activity, zxid, blank, lone, clusterId, committedId.or(() -> clusterOfLogs), counters());
    }

    /**
     * A follower stores the leader's data first and its epoch afterwards, and after a crash in between ZooKeeper
     * refuses to start. Data of an epoch includes all that was committed before it, so the member may claim that epoch.
     */
    @Override
    public long loadDataBase() throws IOException {
        long zxid = super.loadDataBase();
        long epoch = ZxidUtils.getEpochFromZxid(zxid);
        Path file = snapLog.getSnapDir().toPath().resolve(QuorumPeer.CURRENT_EPOCH_FILENAME);
        if (Files.exists(file) && Long.parseLong(Files.readString(file).strip()) < epoch) {
            try (var out = new AtomicFileOutputStream(file.toFile())) {
                out.write(Long.toString(epoch).getBytes(UTF_8));
            }
        }
        return zxid;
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

    private Map<Integer, Long> counters() {
        Map<Integer, Long> counters = new HashMap<>();
        for (int id : memberIds) {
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
