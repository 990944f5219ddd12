package dev.klamm.controller.operations;

import dev.klamm.config.Settings;
import dev.klamm.controller.channel.ControllerChannelManager;
import dev.klamm.controller.mirror.AdminZnode;
import dev.klamm.controller.mirror.MirroredPartition;
import dev.klamm.controller.mirror.ZooKeeperMirror;
import dev.klamm.controller.rules.PartitionRules.ElectionKind;
import dev.klamm.controller.term.ControllerContext;
import dev.klamm.controller.term.RequestInbox;
import dev.klamm.loop.Loop;
import dev.klamm.zookeeper.znode.PartitionListZnode;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.ElectLeadersRequestData;
import org.apache.kafka.common.message.ElectLeadersResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** The elections that no failure causes: ElectLeaders, the preferred election znode, and automatic rebalancing. */
public final class LeaderElections {
    private final AdminZnode znode;
    private final RequestInbox<ElectLeadersRequestData, ElectLeadersResponseData> inbox;
    private final ControllerContext context;
    private final ZooKeeperMirror mirror;
    private final ControllerChannelManager channels;
    private final List<PendingElection> pendingElections = new ArrayList<>();
    private Loop.@Nullable Timer nextBalance;
    private boolean balanceDue;
    /** Rejects the request in the znode. Set if this round found that it cannot be applied. */
    private @Nullable Supplier<Future<Void>> znodeRefusal;

    public LeaderElections(
            ControllerContext context,
            ControllerChannelManager channels,
            AdminZnode znode,
            RequestInbox<ElectLeadersRequestData, ElectLeadersResponseData> inbox) {
        this.znode = znode;
        this.inbox = inbox;
        this.context = context;
        this.mirror = context.mirror();
        this.channels = channels;
    }

    public void start() {
        if (context.config().get(Settings.AUTO_LEADER_REBALANCE_ENABLE)) {
            scheduleBalance();
        }
    }

    public void close() {
        if (nextBalance != null) {
            nextBalance.cancel();
        }
    }

    /** Called before the round decides. Returns the partitions with a preferred or unclean election to try. */
    public Map<MirroredPartition, ElectionKind> begin() {
        Map<MirroredPartition, ElectionKind> requested = new LinkedHashMap<>();
        takePartitionsToRebalance().forEach(partition -> requested.put(partition, ElectionKind.PREFERRED));
        readZnode().forEach(partition -> requested.put(partition, ElectionKind.PREFERRED));
        admitRequests();
        pendingElections.forEach(election -> election.addRequestedElections(requested));
        requested.keySet().forEach(context.pending()::reconsider);
        return requested;
    }

    /** Called after the round's decisions are stored and announced. */
    public Future<Void> finish() {
        for (PendingElection election : List.copyOf(pendingElections)) {
            election.conclude(context.loop().nowMs()).ifPresent(response -> {
                pendingElections.remove(election);
                channels.respondOnceDelivered(election.call(), response);
            });
        }
        if (znode.node().isEmpty()) {
            return Future.succeededFuture();
        }
        return znodeRefusal == null ? znode.remove() : znodeRefusal.get();
    }

    public void refuseAll(Errors error) {
        List<PendingElection> refused = List.copyOf(pendingElections);
        pendingElections.clear();
        refused.forEach(election ->
                election.call().respond(PendingElection.refusal(election.call().request(), error)));
    }

    private void admitRequests() {
        long nowMs = context.loop().nowMs();
        for (var call : inbox.admit()) {
            if (PendingElection.hasKnownType(call.request())) {
                var election = new PendingElection(call, context, nowMs);
                pendingElections.add(election);
                context.loop().schedule(Math.max(0, election.deadlineMs() - nowMs) + 1, context.wake());
            } else {
                call.respond(PendingElection.refusal(call.request(), Errors.INVALID_REQUEST));
            }
        }
        inbox.release();
    }

    private List<MirroredPartition> readZnode() {
        znodeRefusal = null;
        List<TopicPartition> names;
        try {
            names = znode.node()
                    .map(node -> PartitionListZnode.parse(node.data()).partitions())
                    .orElse(List.of());
        } catch (IllegalArgumentException unreadable) {
            znodeRefusal = () -> znode.refuse(unreadable);
            return List.of();
        }
        List<MirroredPartition> partitions = new ArrayList<>();
        for (TopicPartition name : names) {
            MirroredPartition partition = mirror.livePartition(name);
            if (partition == null) {
                znodeRefusal = () -> znode.refuse(PartitionRefusal.unknown(name).message());
                return List.of();
            }
            partitions.add(partition);
        }
        return partitions;
    }

    /** If a check is due, the partitions whose preferred leader does not lead them and is over the imbalance limit. */
    private Set<MirroredPartition> takePartitionsToRebalance() {
        if (!balanceDue) {
            return Set.of();
        }
        balanceDue = false;
        int toleratedPercent = context.config().get(Settings.LEADER_IMBALANCE_PER_BROKER_PERCENTAGE);
        Map<Integer, List<MirroredPartition>> byPreferred = new TreeMap<>();
        for (MirroredPartition partition : mirror.partitions()) {
            List<Integer> replicas = partition.replicas().all();
            if (!partition.isDeleting() && !partition.replicas().isMoving() && !replicas.isEmpty()) {
                byPreferred
                        .computeIfAbsent(replicas.get(0), first -> new ArrayList<>())
                        .add(partition);
            }
        }
        Set<MirroredPartition> toRebalance = new LinkedHashSet<>();
        byPreferred.forEach((broker, own) -> {
            List<MirroredPartition> elsewhere = own.stream()
                    .filter(partition -> partition.state().leader() != broker)
                    .toList();
            if (100L * elsewhere.size() > (long) toleratedPercent * own.size()) {
                toRebalance.addAll(elsewhere);
            }
        });
        return toRebalance;
    }

    private void scheduleBalance() {
        long seconds = context.config().get(Settings.LEADER_IMBALANCE_CHECK_INTERVAL_SECONDS);
        nextBalance = context.loop().schedule(TimeUnit.SECONDS.toMillis(seconds), () -> {
            balanceDue = true;
            scheduleBalance();
            context.wake().run();
        });
    }
}
