package dev.klamm.controller;

import dev.klamm.config.Settings;
import dev.klamm.controller.PartitionRules.Occasion;
import dev.klamm.loop.Loop;
import dev.klamm.zookeeper.PreferredElectionZnode;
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

/** The elections that no failure calls for: those that operators ask for by request or by znode, and the balancing. */
final class Elections {
    private final AdminZnode znode;
    private final Inbox<ElectLeadersRequestData, ElectLeadersResponseData> inbox;
    private final Term term;
    private final Cluster cluster;
    private final Announcer announcer;
    private final List<Election> open = new ArrayList<>();
    private Loop.@Nullable Timer nextBalance;
    private boolean balanceDue;
    /** Why the order in the znode cannot be carried out, as found when this round began. */
    private @Nullable Supplier<Future<Void>> znodeRefusal;

    Elections(
            Term term,
            Announcer announcer,
            AdminZnode znode,
            Inbox<ElectLeadersRequestData, ElectLeadersResponseData> inbox) {
        this.znode = znode;
        this.inbox = inbox;
        this.term = term;
        this.cluster = term.cluster();
        this.announcer = announcer;
    }

    void start() {
        if (term.config().get(Settings.AUTO_LEADER_REBALANCE_ENABLE)) {
            scheduleBalance();
        }
    }

    void close() {
        if (nextBalance != null) {
            nextBalance.cancel();
        }
    }

    /** Before the round decides. Gives the partitions for which it is to do more than is necessary. */
    Map<Partition, Occasion> begin() {
        Map<Partition, Occasion> requested = new LinkedHashMap<>();
        takeMisplaced().forEach(partition -> requested.put(partition, Occasion.BALANCE));
        readZnode().forEach(partition -> requested.put(partition, Occasion.BALANCE));
        admitRequests();
        open.forEach(election -> election.stateWishes(requested));
        requested.keySet().forEach(term.pending()::reconsider);
        return requested;
    }

    /** After the round's decisions are stored and announced. */
    Future<Void> finish() {
        for (Election election : List.copyOf(open)) {
            election.conclude(term.loop().nowMs()).ifPresent(response -> {
                open.remove(election);
                announcer.answerOnceHeard(election.call(), response);
            });
        }
        if (znode.node().isEmpty()) {
            return Future.succeededFuture();
        }
        return znodeRefusal == null ? znode.remove() : znodeRefusal.get();
    }

    void refuseAll(Errors error) {
        List<Election> refused = List.copyOf(open);
        open.clear();
        refused.forEach(election ->
                election.call().answer(Election.refusal(election.call().request(), error)));
    }

    private void admitRequests() {
        long nowMs = term.loop().nowMs();
        for (var call : inbox.admit()) {
            if (Election.hasKnownType(call.request())) {
                var election = new Election(call, cluster, term.brokers(), nowMs);
                open.add(election);
                term.loop().schedule(Math.max(0, election.deadlineMs() - nowMs) + 1, term.wake());
            } else {
                call.answer(Election.refusal(call.request(), Errors.INVALID_REQUEST));
            }
        }
        inbox.release();
    }

    private List<Partition> readZnode() {
        znodeRefusal = null;
        List<TopicPartition> names;
        try {
            names = znode.node()
                    .map(node -> PreferredElectionZnode.parse(node.data()).partitions())
                    .orElse(List.of());
        } catch (IllegalArgumentException unreadable) {
            znodeRefusal = () -> znode.refuse(unreadable);
            return List.of();
        }
        List<Partition> partitions = new ArrayList<>();
        for (TopicPartition name : names) {
            Partition partition = cluster.livePartition(name);
            if (partition == null) {
                znodeRefusal = () -> znode.refuse(Refusal.unknown(name).message());
                return List.of();
            }
            partitions.add(partition);
        }
        return partitions;
    }

    /** When a check is due, those of each broker that fails to lead too many of the partitions that prefer it. */
    private Set<Partition> takeMisplaced() {
        if (!balanceDue) {
            return Set.of();
        }
        balanceDue = false;
        int toleratedPercent = term.config().get(Settings.LEADER_IMBALANCE_PER_BROKER_PERCENTAGE);
        Map<Integer, List<Partition>> byPreferred = new TreeMap<>();
        for (Partition partition : cluster.partitions()) {
            List<Integer> replicas = partition.replicas().all();
            if (!partition.isDeleting() && !partition.replicas().isMoving() && !replicas.isEmpty()) {
                byPreferred
                        .computeIfAbsent(replicas.get(0), first -> new ArrayList<>())
                        .add(partition);
            }
        }
        Set<Partition> misplaced = new LinkedHashSet<>();
        byPreferred.forEach((broker, own) -> {
            List<Partition> elsewhere = own.stream()
                    .filter(partition -> partition.state().leader() != broker)
                    .toList();
            if (100L * elsewhere.size() > (long) toleratedPercent * own.size()) {
                misplaced.addAll(elsewhere);
            }
        });
        return misplaced;
    }

    private void scheduleBalance() {
        long seconds = term.config().get(Settings.LEADER_IMBALANCE_CHECK_INTERVAL_SECONDS);
        nextBalance = term.loop().schedule(TimeUnit.SECONDS.toMillis(seconds), () -> {
            balanceDue = true;
            scheduleBalance();
            term.wake().run();
        });
    }
}
