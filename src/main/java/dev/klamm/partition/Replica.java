package dev.klamm.partition;

import dev.klamm.config.TopicConfig;
import dev.klamm.log.Log;
import dev.klamm.log.files.EpochEnd;
import dev.klamm.loop.FaultLog;
import dev.klamm.loop.GuardedLoop;
import dev.klamm.loop.UnexpectedErrors;
import dev.klamm.metadata.PartitionInfo;
import dev.klamm.partition.isr.Leadership;
import dev.klamm.protocol.LeaderAndIsr;
import dev.klamm.zookeeper.ZooKeeperClient;
import dev.klamm.zookeeper.znode.PartitionStateZnode;
import dev.klamm.zookeeper.znode.Znode;
import dev.klamm.zookeeper.znode.ZnodePaths;
import io.vertx.core.Future;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One partition on this broker: its log and its role (leader, follower or none). Confined to its data loop. */
public final class Replica {
    private static final Logger LOG = LoggerFactory.getLogger(Replica.class);
    private static final FaultLog ROLE_FAULTS = new FaultLog(LOG);
    private static final FaultLog READ_FAULTS = new FaultLog(LOG);

    private final ReplicaContext context;
    private final GuardedLoop guard;
    private final LeaderWriter writer;
    private final ReplicaReader reader;
    private final LogQueue queue;
    private final HighWatermarkUpdater hwUpdater;
    private final ReplicaDamage damage;
    private final DiskWaiters diskWaiters = new DiskWaiters();

    /** Replaced by its copy when it moves to another directory. */
    private Log log;

    /** The latest state from LeaderAndIsr, or null while the replica is stopped. */
    private LeaderAndIsr.@Nullable Partition state;
    /** The highest leader epoch received or found in the log. Kept after a stop, to fence late requests. */
    private int newestEpoch;
    /** Until the first LeaderAndIsr, the log may be that of an earlier topic with the same name. */
    private boolean hasHadRole;
    /** From the last LeaderAndIsr. See {@link SafeTruncation}. */
    private int uncleanEpoch;
    /** The latest leader epoch in which the log was seen to be the leader's, or a prefix of it. */
    private int matchedEpoch = EpochEnd.NO_EPOCH;

    /** From the last fetch response. */
    private long leadersHighWatermark;

    private @Nullable Leadership leadership;
    /** Null unless the topic is tiered. */
    private @Nullable ReplicaTiering tiering;

    private int resignations;
    private boolean failed;

    Replica(Log log, ReplicaContext context, Consumer<Replica> askForTicks) {
        this.log = log;
        this.context = context;
        this.newestEpoch = log.lastBatchEpoch();
        this.guard = new GuardedLoop(context.loop(), this::onUnexpectedFailure);
        this.hwUpdater = new HighWatermarkUpdater(this, context, askForTicks);
        this.writer = new LeaderWriter(this, context);
        this.reader = new ReplicaReader(this, context);
        this.damage = new ReplicaDamage(this, context);
        this.queue = new LogQueue(guard, writer::writeStaged);
    }

    public Log log() {
        return log;
    }

    /** Runs whatever changes the log or the role. An exception there takes the replica offline. */
    GuardedLoop guard() {
        return guard;
    }

    public DiskWaiters diskWaiters() {
        return diskWaiters;
    }

    /** The replica keeps its role during a stall, since the controller may find no other replica to take it. */
    void setStalled(boolean stalled) {
        if (stalled == diskWaiters.isStalled()) {
            return;
        }
        diskWaiters.setStalled(stalled);
        queue.setStalled(stalled);
        if (stalled) {
            hwUpdater.failWaiters(Errors.KAFKA_STORAGE_ERROR);
            reader.wakeConsumers();
            reader.wakeFollowers();
        }
    }

    public LeaderWriter writer() {
        return writer;
    }

    ReplicaReader reader() {
        return reader;
    }

    public HighWatermarkUpdater hwUpdater() {
        return hwUpdater;
    }

    public ReplicaDamage damage() {
        return damage;
    }

    public LogQueue queue() {
        return queue;
    }

    @Nullable
    Leadership leadership() {
        return leadership;
    }

    @Nullable
    ReplicaTiering tiering() {
        return tiering;
    }

    /** The partition's log start offset, counting the remote tier. */
    public long startOffset() {
        return tiering == null ? log.startOffset() : tiering.startOffset();
    }

    /** Counts how often the replica has stopped leading, or was rewound. After each time its log may be truncated. */
    int resignations() {
        return resignations;
    }

    int newestEpoch() {
        return newestEpoch;
    }

    /** The minimum ISR in force. Only a leader's is capped by the number of replicas. */
    int minIsr() {
        int configured = log.config().minInsyncReplicas();
        if (leadership != null) {
            return leadership.minIsr(configured);
        }
        return state == null ? configured : Math.max(configured, state.minIsr());
    }

    /** The latest leader epoch whose leader is known to have had all of this log. */
    int matchedEpoch() {
        return Math.max(matchedEpoch, log.lastBatchEpoch());
    }

    boolean hasHadRole() {
        return hasHadRole;
    }

    boolean hasRole() {
        return state != null;
    }

    SafeTruncation truncation() {
        return new SafeTruncation(log, uncleanEpoch, matchedEpoch());
    }

    boolean hasFailed() {
        return failed;
    }

    boolean isFollowing() {
        return state != null
                && state.leader() != PartitionInfo.NO_LEADER
                && state.leader() != context.self().id();
    }

    /** Null unless the replica follows a leader. */
    ReplicaStatus.@Nullable Following following() {
        return state != null && isFollowing()
                ? new ReplicaStatus.Following(state.leader(), Math.max(0, leadersHighWatermark - log.endOffset()))
                : null;
    }

    /** Throws if the replica is offline or stalled, or if the request is for another leader epoch. -1 matches any. */
    public void checkEpoch(int leaderEpoch) {
        if (failed) {
            throw Errors.KAFKA_STORAGE_ERROR.exception();
        }
        if (diskWaiters.isStalled()) {
            throw DiskWaiters.refusal();
        }
        if (leaderEpoch >= 0 && !hasHadRole) {
            throw Errors.UNKNOWN_LEADER_EPOCH.exception();
        }
        int currentEpoch = leadership != null ? leadership.leaderEpoch() : newestEpoch;
        if (leaderEpoch >= 0 && leaderEpoch != currentEpoch) {
            throw (leaderEpoch < currentEpoch ? Errors.FENCED_LEADER_EPOCH : Errors.UNKNOWN_LEADER_EPOCH).exception();
        }
    }

    public Leadership requireLeadership(int leaderEpoch) {
        if (leadership == null || (leaderEpoch >= 0 && leaderEpoch != leadership.leaderEpoch())) {
            throw (failed ? Errors.KAFKA_STORAGE_ERROR : Errors.NOT_LEADER_OR_FOLLOWER).exception();
        }
        return leadership;
    }

    /** Makes the replica a leader or a follower, as LeaderAndIsr says, and completes once it serves in that role. */
    Future<Errors> becomeLeaderOrFollower(LeaderAndIsr.Partition next) {
        if (failed) {
            return Future.succeededFuture(Errors.KAFKA_STORAGE_ERROR);
        }
        if (next.leaderEpoch() < newestEpoch) {
            if (next.leaderEpoch() < log.lastBatchEpoch()) {
                ROLE_FAULTS.error(
                        log.partition(),
                        "{} refuses leader epoch {}, since its log holds records of epoch {}. ZooKeeper may be older"
                                + " than this broker's disk. The log stays as it is.",
                        log.partition(),
                        next.leaderEpoch(),
                        log.lastBatchEpoch());
            }
            return Future.succeededFuture(Errors.STALE_CONTROLLER_EPOCH);
        }
        if (state != null
                && next.leaderEpoch() == state.leaderEpoch()
                && next.partitionEpoch() <= state.partitionEpoch()) {
            return Future.succeededFuture(Errors.NONE);
        }
        boolean leads = next.leader() == context.self().id();
        newestEpoch = next.leaderEpoch();
        state = next;
        hasHadRole = true;
        uncleanEpoch = next.uncleanEpoch();
        if (!leads) {
            resign();
        }
        // Queued, because a truncation begun under the previous leader may still be running. Flushed, because a killed
        // process may have left unflushed records, which would count towards a commit from now on.
        return queue.exclusively(() -> flushIfDue().map(flushed -> {
            if (next.equals(state)) {
                guard.run(() -> applyRole(next));
            }
            return failed ? Errors.KAFKA_STORAGE_ERROR : Errors.NONE;
        }));
    }

    private void applyRole(LeaderAndIsr.Partition role) {
        if (role.leader() == context.self().id()) {
            // If this broker also led the previous epoch, no other leader can have changed the remote tier.
            if (tiering == null || (leadership != null && role.leaderEpoch() <= leadership.leaderEpoch() + 1)) {
                makeLeader(role);
            } else {
                resign();
                context.roles().onStopped(log.partition());
                tiering.prepareToLead(
                        role.leaderEpoch(), () -> role.equals(state), () -> guard.run(() -> makeLeader(role)), 0);
            }
        } else if (isFollowing()) {
            context.roles()
                    .onFollower(log.partition(), log.topicId(), role.leader(), role.leaderEpoch(), LogPosition.of(log));
        } else {
            context.roles().onStopped(log.partition());
        }
    }

    private void makeLeader(LeaderAndIsr.Partition next) {
        long nowMs = context.loop().nowMs();
        if (leadership != null && leadership.leaderEpoch() == next.leaderEpoch()) {
            leadership.onStoredState(next.isr(), next.partitionEpoch());
            leadership.assign(next.replicas(), nowMs);
        } else {
            // Produces that wait from an earlier epoch go on waiting: nothing was truncated, so their offsets hold.
            log.beginEpoch(next.leaderEpoch());
            matchedEpoch = next.leaderEpoch();
            leadership = new Leadership(
                    context.self(), next, log.endOffset(), context.settings().lagMaxMs(), nowMs);
            hwUpdater.onNewLeaderEpoch(leadership);
            context.roles().onLeader(log.partition(), next.leaderEpoch());
            notifyMirror();
        }
        hwUpdater.onIsrOrRoleChanged();
    }

    /** Neither leads nor follows until a LeaderAndIsr with this epoch or a later one arrives. */
    void stop(int leaderEpoch) {
        newestEpoch = Math.max(newestEpoch, leaderEpoch);
        state = null;
        resign();
        context.roles().onStopped(log.partition());
    }

    private void resign() {
        if (tiering != null) {
            tiering.remote().stopBackgroundWork();
        }
        if (leadership != null) {
            leadership = null;
            disownUncommitted();
            notifyMirror();
        }
        reader.wakeConsumers();
        reader.wakeFollowers();
    }

    /** Before the log of a leader may be truncated: fails the writes that wait, and has reads under way repeated. */
    void disownUncommitted() {
        resignations++;
        writer.onResigned();
        hwUpdater.failWaiters(failed ? Errors.KAFKA_STORAGE_ERROR : Errors.NOT_LEADER_OR_FOLLOWER);
    }

    private void notifyMirror() {
        if (log.config().mirror() != null) {
            context.onMirrorChanged().accept(this);
        }
    }

    /** Each leader reads its state znode and resigns if another broker leads, in case it missed a LeaderAndIsr. */
    static Future<Void> verifyLeadership(ZooKeeperClient zooKeeper, List<Replica> leaders) {
        List<String> paths = leaders.stream()
                .map(leader -> leader.log.partition())
                .map(partition -> ZnodePaths.partitionState(partition.topic(), partition.partition()))
                .toList();
        return zooKeeper.getAllSmall(paths).map(nodes -> {
            for (int i = 0; i < nodes.size(); i++) {
                Replica leader = leaders.get(i);
                nodes.get(i).ifPresent(node -> leader.guard.run(() -> leader.onStateRead(node)));
            }
            return null;
        });
    }

    private void onStateRead(Znode node) {
        if (leadership == null || node.version() == leadership.partitionEpoch()) {
            return;
        }
        try {
            onStoredState(PartitionStateZnode.parse(node.data()), node.version());
        } catch (IllegalArgumentException unreadable) {
            ROLE_FAULTS.warn(
                    log.partition(), "{} keeps its role, since its stored state cannot be read", log.partition());
        }
    }

    private void onStoredState(PartitionStateZnode stored, int partitionEpoch) {
        if (leadership == null) {
            return;
        }
        if (stored.leaderEpoch() == leadership.leaderEpoch()) {
            leadership.onStoredState(stored.isr(), partitionEpoch);
            hwUpdater.onIsrOrRoleChanged();
        } else if (stored.leaderEpoch() > newestEpoch
                && stored.leader() != context.self().id()) {
            LOG.info(
                    "No longer leading {}: its leader is {} in epoch {}",
                    log.partition(),
                    stored.leader(),
                    stored.leaderEpoch());
            stop(stored.leaderEpoch());
        }
    }

    /** Switches to a moved log, which has all records but older in-memory state. Call it within the log's queue. */
    void switchTo(Log copy) {
        copy.reconfigure(log.config());
        copy.setHighWatermark(log.highWatermark());
        if (leadership != null) {
            copy.beginEpoch(leadership.leaderEpoch());
        }
        log = copy;
    }

    void reconfigure(TopicConfig config) {
        RemoteLogs remoteLogs = context.remoteLogs();
        if (config.tiered()
                && tiering == null
                && remoteLogs != null
                && !log.topicId().equals(Uuid.ZERO_UUID)) {
            tiering = new ReplicaTiering(this, guard, remoteLogs.open(context.loop(), context.zooKeeper(), this::log));
        }
        if (!config.equals(log.config())) {
            notifyMirror(); // The topic's tie may end with this change, or begin.
            log.reconfigure(config);
            notifyMirror();
            hwUpdater.onIsrOrRoleChanged();
        }
    }

    /** Applies a fetch response, unless the replica has stopped following that leader since. */
    Future<LogPosition> onFetched(int leaderEpoch, long fetchOffset, FetchOutcome fetched) {
        var bufferReleased = new AtomicBoolean();
        return diskWaiters
                .unlessStalled(() -> applyFetched(leaderEpoch, fetchOffset, fetched, bufferReleased::get))
                .andThen(outcome -> bufferReleased.set(true));
    }

    private Future<LogPosition> applyFetched(
            int leaderEpoch, long fetchOffset, FetchOutcome fetched, BooleanSupplier bufferIsReleased) {
        return queue.exclusively(() -> {
            if (!isFollowing() || leaderEpoch != newestEpoch) {
                throw Errors.FENCED_LEADER_EPOCH.exception();
            }
            if (fetchOffset != log.endOffset()) {
                // The end offset has changed since: an earlier response was applied late, or only in part.
                return flushIfDue().map(flushed -> LogPosition.of(log));
            }
            if (fetched instanceof FetchOutcome.Tiered) {
                if (tiering == null) {
                    throw Errors.OFFSET_MOVED_TO_TIERED_STORAGE.exception();
                }
                return tiering.skipAhead().map(skipped -> LogPosition.of(log));
            }
            if (fetched instanceof FetchOutcome.Records records) {
                matchedEpoch = leaderEpoch;
                leadersHighWatermark = records.highWatermark();
            }
            long highWatermarkBefore = log.highWatermark();
            return offlineOnFailure(FollowerWriter.apply(fetched, bufferIsReleased, log, truncation(), context.loop()))
                    .compose(applied -> flushIfDue())
                    .map(flushed -> {
                        if (log.highWatermark() != highWatermarkBefore) {
                            reader.wakeConsumers();
                        }
                        return LogPosition.of(log);
                    });
        });
    }

    /** Runs retention and other periodic work, but only with a role: before, the log lacks its topic's settings. */
    void maintain() {
        if (state != null && queue.isIdle() && !diskWaiters.isStalled()) {
            queue.exclusively(() -> {
                long startBefore = log.startOffset();
                damage.report();
                log.keepTombstonesFrom(firstUncopiedOffset());
                if (tiering != null) {
                    tiering.maintain();
                }
                return offlineOnFailure(log.maintain(context.loop().wallClockMs()))
                        .andThen(done -> {
                            if (log.startOffset() != startBefore) {
                                reader.wakeConsumers();
                                reader.wakeFollowers();
                            }
                        });
            });
        }
    }

    /** A follower that missed a tombstone while it copies would have to begin again, and might never finish. */
    private long firstUncopiedOffset() {
        return leadership == null || !log.config().compacts()
                ? Long.MAX_VALUE
                : leadership.firstUncopiedOffset(
                        id -> context.metadata().image().broker(id) != null,
                        context.loop().nowMs());
    }

    /** Flushes if the topic's {@code flush.messages} requires it. */
    Future<Void> flushIfDue() {
        boolean due = log.endOffset() - log.flushedOffset() >= log.config().flushMessages();
        return due ? offlineOnFailure(log.flush()) : Future.succeededFuture();
    }

    /** For work that changes the log. Any failure but an ApiException takes the replica offline, as a storage error. */
    public <T> Future<T> offlineOnFailure(Future<T> work) {
        return work.succeeded()
                ? work
                : work.recover(cause -> {
                    if (cause instanceof ApiException || cause instanceof IOException) {
                        return Future.failedFuture(asRefusal(cause));
                    }
                    guard.fail(cause);
                    return Future.failedFuture(Errors.KAFKA_STORAGE_ERROR.exception());
                });
    }

    public <T> Future<T> watchRead(Future<T> read) {
        return read.succeeded()
                ? read
                : diskWaiters.await(read).recover(cause -> Future.failedFuture(asRefusal(cause)));
    }

    /** The error to give the client. Only an I/O error takes the replica offline, since a read changes nothing. */
    ApiException asRefusal(Throwable cause) {
        if (cause instanceof ApiException refusal) {
            return refusal;
        }
        if (cause instanceof IOException failure) {
            onDiskFailure(failure);
        } else {
            UnexpectedErrors.stopBrokerUnlessClientCaused(cause);
            READ_FAULTS.error(log.partition(), "A read of {} failed unexpectedly.", log.partition(), cause);
        }
        return Errors.KAFKA_STORAGE_ERROR.exception();
    }

    void onDiskFailure(IOException cause) {
        if (!failed) {
            goOffline();
            context.logs().onFailure(log, cause);
        }
    }

    /** The disk is not at fault, so the other replicas in the directory stay online. */
    private void onUnexpectedFailure(Throwable cause) {
        if (!failed) {
            LOG.error(
                    "{} is offline on this broker after an unexpected failure. Restart the broker to bring it back.",
                    log.partition(),
                    cause);
            context.logs().requireRecovery(log);
            goOffline();
            OfflineReport.send(
                    context.loop(), context.zooKeeper(), context.self().id());
        }
    }

    void goOffline() {
        failed = true;
        stop(newestEpoch);
    }
}
