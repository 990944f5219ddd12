package dev.klamm.monitor;

import dev.klamm.metrics.MetricTable;
import dev.klamm.metrics.Metrics;
import dev.klamm.zookeeper.EnsembleAdmin;
import dev.klamm.zookeeper.server.EnsembleStatus;
import dev.klamm.zookeeper.server.EnsembleStatus.State;
import io.vertx.core.Future;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Registers the metrics of ZooKeeper's quorum. Every broker exports all members, since any of them may be down. */
final class ZooKeeperGauges {
    private final EnsembleAdmin ensemble;
    private final Metrics metrics;
    private volatile @Nullable EnsembleStatus status;

    ZooKeeperGauges(EnsembleAdmin ensemble, Metrics metrics) {
        this.ensemble = ensemble;
        this.metrics = metrics;
        register(
                "klamm_zookeeper_quorum",
                "1 while ZooKeeper has a quorum, as far as this broker can reach it.",
                (known, table) -> table.add(known.hasQuorum() ? 1 : 0));
        register(
                "klamm_zookeeper_failures_tolerated",
                "How many more members of the embedded ZooKeeper may fail.",
                (known, table) -> known.failuresTolerated().ifPresent(table::add));
        registerForMembers("klamm_zookeeper_member_serving", "1 while a member leads or follows.", State::serves);
        registerForMembers("klamm_zookeeper_member_leader", "1 while a member leads.", State.LEADER::equals);
    }

    Future<?> measure() {
        return ensemble.describe().map(now -> status = now);
    }

    private void registerForMembers(String name, String help, Predicate<State> condition) {
        register(
                name,
                help,
                (known, table) -> known.members()
                        .forEach(member -> table.add(
                                condition.test(member.state()) ? 1 : 0, "member", Integer.toString(member.id()))));
    }

    private void register(String name, String help, BiConsumer<EnsembleStatus, MetricTable> fill) {
        metrics.table(name, help, table -> {
            EnsembleStatus known = status;
            if (known != null) {
                fill.accept(known, table);
            }
        });
    }
}
