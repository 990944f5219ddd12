package dev.klamm.controller.operations;

import static dev.klamm.metadata.PartitionInfo.NO_LEADER;

import dev.klamm.controller.mirror.FencedWriter;
import dev.klamm.controller.mirror.MirroredPartition;
import dev.klamm.controller.mirror.MirroredTopic;
import dev.klamm.controller.rules.BrokerIds;
import dev.klamm.controller.rules.PartitionRules;
import dev.klamm.controller.term.ClusterEvent;
import dev.klamm.controller.term.ControllerContext;
import dev.klamm.controller.term.LiveBroker;
import dev.klamm.zookeeper.znode.PartitionStateZnode;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.ZnodePaths;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The new partition states that one round has decided on. They enter the mirror only once they are stored. */
public final class PartitionStateChanges {
    private static final Logger LOG = LoggerFactory.getLogger(PartitionStateChanges.class);

    private final ControllerContext context;
    private final Map<MirroredPartition, PartitionStateZnode> decided = new LinkedHashMap<>();

    public PartitionStateChanges(ControllerContext context) {
        this.context = context;
    }

    public void put(MirroredPartition partition, PartitionStateZnode state) {
        decided.put(partition, state.writtenBy(context.epoch()));
    }

    /** The state as it will be once this round is stored. */
    PartitionStateZnode stateOf(MirroredPartition partition) {
        return decided.getOrDefault(partition, partition.state());
    }

    int epochOf(MirroredPartition partition) {
        return decided.containsKey(partition) ? partition.epoch() + 1 : partition.epoch();
    }

    public Future<Void> store() {
        return context.writer().write(units()).onSuccess(stored -> logPartitionsAwaitingBrokers());
    }

    /** Stores all states and the other unit in one ZooKeeper transaction. */
    Future<Void> storeWith(FencedWriter.Unit other) {
        List<FencedWriter.Unit> units = units();
        units.add(other);
        var whole = new FencedWriter.Unit(
                units.stream().flatMap(unit -> unit.writes().stream()).toList(),
                () -> units.forEach(unit -> unit.onStored().run()),
                () -> units.forEach(unit -> unit.onDoubt().run()));
        return context.writer().write(List.of(whole));
    }

    private List<FencedWriter.Unit> units() {
        List<FencedWriter.Unit> units = new ArrayList<>();
        Set<MirroredTopic> parentsCreated = new HashSet<>();
        Map<PartitionStateZnode, byte[]> encoded = new HashMap<>(); // Many partitions get the same state.
        decided.forEach((partition, state) -> {
            List<Write> writes = new ArrayList<>(3);
            if (!partition.topic().hasPartitionsNode() && parentsCreated.add(partition.topic())) {
                writes.add(Write.create(ZnodePaths.partitions(partition.topic().name())));
            }
            writes.addAll(partition.stateWrites(encoded.computeIfAbsent(state, PartitionStateZnode::toBytes)));
            units.add(new FencedWriter.Unit(
                    writes,
                    () -> apply(partition, state),
                    () -> context.mirror().markStale(partition)));
        });
        return units;
    }

    private void apply(MirroredPartition partition, PartitionStateZnode state) {
        PartitionStateZnode before = partition.state();
        partition.onStateStored(state);
        boolean isrChanged = !BrokerIds.same(before.isr(), state.isr());
        // A leader learns its new ISR from the AlterPartition response, and its followers need not know it.
        if (state.leaderEpoch() == before.leaderEpoch() && isrChanged) {
            context.pending().announceMetadata(partition);
        } else {
            context.pending().announce(partition);
        }
        // A new ISR member may be the successor that a leader in controlled shutdown waits for.
        if (state.leader() == NO_LEADER || !before.isr().containsAll(state.isr())) {
            context.pending().reconsider(partition);
        }
        if (state.leader() != before.leader()) {
            reportLeader(partition, PartitionRules.isUnclean(before, state));
        }
        if (isrChanged && !before.equals(PartitionRules.NEW)) {
            context.events().accept(new ClusterEvent.IsrChanged(partition.name(), before.isr(), state.isr()));
            // Within a leader epoch only the leader starts changes, and logs them.
            if (state.leaderEpoch() != before.leaderEpoch()) {
                context.isrChanges()
                        .note(
                                partition.name(),
                                before.isr(),
                                state.isr(),
                                id -> whyLeft(id, partition, before),
                                "it was elected as the leader");
            }
        }
    }

    /** Logs one line for all of them, since after a crash of the whole cluster every partition waits for brokers. */
    private void logPartitionsAwaitingBrokers() {
        Set<Integer> absent = new TreeSet<>();
        List<MirroredPartition> waiting = new ArrayList<>();
        decided.forEach((partition, state) -> {
            if (state.leader() == NO_LEADER
                    && !(state.restarted().isEmpty() && state.lastKnown().isEmpty())) {
                List<Integer> missing = BrokerIds.where(
                        partition.replicas().all(),
                        id -> !context.brokers().stateOf(partition, id).staysInSync());
                if (!missing.isEmpty()) {
                    absent.addAll(missing);
                    waiting.add(partition);
                }
            }
        });
        if (!waiting.isEmpty()) {
            LOG.warn(
                    "{} partitions, such as {}, have no leader until their logs can be compared with those on the"
                            + " brokers {}. If those will not return, hold an unclean election.",
                    waiting.size(),
                    waiting.get(0).name(),
                    absent);
        }
    }

    private String whyLeft(int id, MirroredPartition partition, PartitionStateZnode before) {
        LiveBroker broker = context.brokers().get(id);
        if (broker == null) {
            return "it is no longer registered in ZooKeeper";
        }
        if (context.mirror().markOf(id) != null) {
            return "it restarted and may have lost records";
        }
        return switch (broker.stateOf(partition)) {
            case OFFLINE -> "its replica is offline";
            case SUSPECT -> "it does not answer the controller, or cannot call it";
            case SHUTTING_DOWN -> "it is shutting down";
            case ONLINE, UNCONFIRMED ->
                before.isr().contains(partition.state().leader())
                                && partition.state().uncleanEpoch() == before.uncleanEpoch()
                        ? "its replica was reassigned"
                        : "an election started a new ISR";
        };
    }

    private void reportLeader(MirroredPartition partition, boolean unclean) {
        int leader = partition.state().leader();
        if (unclean) {
            LOG.warn(
                    "No trusted replica of {} is left. Broker {} leads it with the most complete log at hand, which "
                            + "may lack acknowledged records.",
                    partition.name(),
                    leader);
        }
        context.events()
                .accept(new ClusterEvent.LeaderChanged(
                        partition.name(), leader, partition.state().leaderEpoch(), unclean));
    }
}
