package dev.klamm.partition;

import dev.klamm.log.CommittedSlice;
import dev.klamm.log.Log;
import dev.klamm.log.files.OffsetSpan;
import dev.klamm.metadata.PartitionInfo;
import dev.klamm.protocol.LeaderAndIsr;
import io.vertx.core.Future;
import java.util.List;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What damage in its log means for a replica's role. Confined to the replica's loop.
 *
 * <p>A damaged replica still knows all its offsets and epochs, so it stays in the ISR while it is repaired. It tells
 * the controller, which lets an intact replica lead. Only where no repair fits does it leave the ISR, and copy its log
 * anew.
 */
public final class ReplicaDamage {
    private static final Logger LOG = LoggerFactory.getLogger(ReplicaDamage.class);
    /** How long the replica waits to be removed from the ISR, before it goes on with the log that it has. */
    private static final long REMOVAL_TIMEOUT_MS = 30_000;

    /**
     * The wait for a LeaderAndIsr that allows the log to be discarded.
     *
     * @param leaderEpoch the first whose leader cannot have seen this replica in sync
     */
    private record Discard(int leaderEpoch, long deadlineMs) {}

    private final Replica replica;
    private final ReplicaContext context;

    private boolean reported;
    private @Nullable Discard discard;

    ReplicaDamage(Replica replica, ReplicaContext context) {
        this.replica = replica;
        this.context = context;
    }

    /** As {@link Replica#becomeLeaderOrFollower}, with the result that the controller is to get. */
    Future<Errors> applyRole(LeaderAndIsr.Partition role) {
        Discard wanted = discard;
        discard = null;
        Future<Void> ready = Future.succeededFuture();
        if (wanted != null && isDamaged() && isDispensable(role.leader(), role.isr(), role.minIsr())) {
            if (role.leaderEpoch() >= wanted.leaderEpoch() && !role.isr().contains(self())) {
                ready = discardLog();
            } else if (context.loop().nowMs() < wanted.deadlineMs()) {
                discard = wanted;
                return Future.succeededFuture(PendingRoleChanges.STALLED);
            }
        }
        return ready.transform(done -> replica.becomeLeaderOrFollower(role)).map(error -> {
            reported = isDamaged();
            return error == Errors.NONE && reported && role.replicas().size() > 1 ? Errors.CORRUPT_MESSAGE : error;
        });
    }

    /** Has the controller ask again, if the damage has come or gone since it last did. */
    public void report() {
        if (reported != isDamaged() && replica.hasRole()) {
            reported = !reported;
            askForRole();
        }
    }

    /** Begins to replace the whole log with the leader's. Returns false if the partition cannot spare it now. */
    public boolean copyAnew() {
        TopicPartition partition = replica.log().partition();
        PartitionInfo state = context.metadata().image().partition(partition.topic(), partition.partition());
        if (discard != null || state == null || !replica.isFollowing()) {
            return discard != null;
        }
        // Its removal from the ISR begins a leader epoch in which no leader has seen it in sync.
        if (!state.isr().contains(self()) || !isDispensable(state.leader(), state.isr(), replica.minIsr())) {
            return false;
        }
        discard = new Discard(replica.newestEpoch() + 1, context.loop().nowMs() + REMOVAL_TIMEOUT_MS);
        replica.stop(replica.newestEpoch());
        askForRole();
        // Kafka's controller would not ask again by itself.
        context.loop().schedule(REMOVAL_TIMEOUT_MS, () -> {
            if (discard != null) {
                askForRole();
            }
        });
        return true;
    }

    /**
     * Runs the repair of a segment, which leaves out records from the offset on that the leader of this epoch never
     * had, and truncates the log there before the replica can take another role. The caller holds the log's queue.
     */
    public Future<Boolean> repairAndTruncate(Supplier<Future<Boolean>> repair, long offset, int leaderEpoch) {
        if (!replica.isFollowing() || replica.newestEpoch() != leaderEpoch) {
            throw Errors.FENCED_LEADER_EPOCH.exception();
        }
        return repair.get()
                .compose(repaired ->
                        repaired ? replica.truncation().truncateTo(offset).map(true) : Future.succeededFuture(false));
    }

    /** Reads from the remote tier. Null unless that is known to hold this log's record at the span's start. */
    public Future<@Nullable CommittedSlice> readRemote(OffsetSpan span, int maxBytes) {
        ReplicaTiering tiering = replica.tiering();
        if (tiering == null) {
            return Future.succeededFuture();
        }
        RemoteLog.Extent extent = tiering.remote().extent();
        boolean holdsStart = span.startOffset() >= extent.startOffset() && span.startOffset() < extent.endOffset();
        return holdsStart && replica.log().localTier().continues(extent.endOffset(), extent.lastEpoch())
                ? tiering.remote().read(span.startOffset(), maxBytes)
                : Future.succeededFuture();
    }

    /** With a full ISR of others there is no ELR, so nothing relies on this replica. */
    private boolean isDispensable(int leader, List<Integer> isr, int minIsr) {
        long others = isr.stream().filter(id -> id != self()).count();
        return leader != PartitionInfo.NO_LEADER
                && leader != self()
                && others >= Math.max(minIsr, replica.log().config().minInsyncReplicas());
    }

    /** It is set aside, since the leader may have damage that it has yet to find. */
    private Future<Void> discardLog() {
        LOG.warn(
                "{} is set aside and copied anew, since no repair fits its log.",
                replica.log().partition());
        return replica.queue().exclusively(() -> {
            Log log = replica.log();
            return replica.offlineOnFailure(log.setAsideFrom(log.startOffset()).compose(kept -> log.restartAt(0)));
        });
    }

    private void askForRole() {
        OfflineReport.send(context.loop(), context.zooKeeper(), self());
    }

    private boolean isDamaged() {
        return !replica.log().damage().isEmpty();
    }

    private int self() {
        return context.self().id();
    }
}
