package dev.klamm.tier;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.klamm.zookeeper.ZooKeeperClient;
import dev.klamm.zookeeper.ZooKeeperException;
import dev.klamm.zookeeper.ZooKeeperException.Reason;
import dev.klamm.zookeeper.znode.PartitionStateZnode;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.Znode;
import dev.klamm.zookeeper.znode.ZnodePaths;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;

/**
 * Reads and replaces one partition's {@link RemoteLogHead}, on its replica's loop. Each write checks, in the same
 * operation, that the partition's state still names this leader and epoch. So an election ends the old leader's writes
 * at once.
 */
final class RemoteLogHeadStore {
    /** A marker znode next to a topic's partitions, created once the topic's deletion is requested. */
    static final String DELETED = "deleted";

    private final ZooKeeperClient zooKeeper;
    private final int brokerId;
    private final TopicPartition partition;
    private final Uuid topicId;
    private Future<?> lastWrite = Future.succeededFuture();

    RemoteLogHeadStore(ZooKeeperClient zooKeeper, int brokerId, TopicPartition partition, Uuid topicId) {
        this.zooKeeper = zooKeeper;
        this.brokerId = brokerId;
        this.partition = partition;
        this.topicId = topicId;
    }

    /** The result may be stale, since the ZooKeeper server may lag. */
    Future<Optional<RemoteLogHead>> read() {
        return zooKeeper.get(path()).map(node -> node.map(RemoteLogHead::parse));
    }

    /** Begins a term. A partition that has no head gets one that starts at the offset. */
    Future<RemoteLogHead> claim(int leaderEpoch, long startOffset) {
        RemoteLogHead fresh = RemoteLogHead.first(topicId, partition.partition(), startOffset);
        return write(
                leaderEpoch,
                stored -> stored.map(head -> head.inSafeFolder(fresh, startOffset))
                        .orElse(fresh)
                        .inNextTerm());
    }

    /** Applies the change to the stored head. Fails with NOT_LEADER_OR_FOLLOWER unless that is still of this term. */
    Future<RemoteLogHead> change(int leaderEpoch, long term, UnaryOperator<RemoteLogHead> change) {
        return write(
                leaderEpoch,
                stored -> change.apply(stored.filter(head -> head.term() == term)
                        .orElseThrow(Errors.NOT_LEADER_OR_FOLLOWER::exception)));
    }

    /** It does nothing for a topic that has no remote tier. */
    static Future<Void> markTopicDeleted(ZooKeeperClient zooKeeper, Uuid topicId) {
        return zooKeeper
                .multi(List.of(Write.create(ZnodePaths.TIER + "/" + topicId + "/" + DELETED)))
                .<Void>mapEmpty()
                .recover(cause -> ZooKeeperException.is(cause, Reason.NO_NODE, Reason.NODE_EXISTS)
                        ? Future.succeededFuture()
                        : Future.failedFuture(cause));
    }

    private Future<RemoteLogHead> write(int leaderEpoch, Function<Optional<RemoteLogHead>, RemoteLogHead> next) {
        Future<RemoteLogHead> written = lastWrite.transform(ended -> attempt(leaderEpoch, next, 3));
        lastWrite = written;
        return written;
    }

    /** Retries, since an ISR change, or a read from a lagging ZooKeeper server, fails the version check harmlessly. */
    private Future<RemoteLogHead> attempt(
            int leaderEpoch, Function<Optional<RemoteLogHead>, RemoteLogHead> next, int attempts) {
        String statePath = ZnodePaths.partitionState(partition.topic(), partition.partition());
        return zooKeeper
                .multi(List.of(Write.check(ZnodePaths.KLAMM, Write.ANY_VERSION)))
                .compose(caughtUp -> zooKeeper.getAll(List.of(statePath, path(), topicPath(), ZnodePaths.TIER)))
                .compose(nodes -> {
                    Znode state = nodes.get(0)
                            .filter(node -> namesThisLeader(PartitionStateZnode.parse(node.data()), leaderEpoch))
                            .orElseThrow(Errors.NOT_LEADER_OR_FOLLOWER::exception);
                    RemoteLogHead head = next.apply(nodes.get(1).map(RemoteLogHead::parse));
                    List<Write> writes = new ArrayList<>(List.of(Write.check(statePath, state.version())));
                    if (nodes.get(3).isEmpty()) {
                        writes.add(Write.create(ZnodePaths.TIER));
                    }
                    if (nodes.get(2).isEmpty()) {
                        writes.add(Write.create(topicPath(), partition.topic().getBytes(UTF_8)));
                    }
                    writes.add(nodes.get(1)
                            .map(stored -> Write.set(path(), head.toBytes(), stored.version()))
                            .orElseGet(() -> Write.create(path(), head.toBytes())));
                    return zooKeeper.multi(writes).map(head);
                })
                .recover(cause -> attempts > 1 && ZooKeeperException.is(cause, Reason.BAD_VERSION, Reason.NODE_EXISTS)
                        ? attempt(leaderEpoch, next, attempts - 1)
                        : Future.failedFuture(cause));
    }

    private boolean namesThisLeader(PartitionStateZnode state, int leaderEpoch) {
        return state.leader() == brokerId && state.leaderEpoch() == leaderEpoch;
    }

    private String topicPath() {
        return ZnodePaths.TIER + "/" + topicId;
    }

    private String path() {
        return topicPath() + "/" + partition.partition();
    }
}
