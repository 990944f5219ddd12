package dev.klamm.dashboard.resources;

import dev.klamm.dashboard.LocalBroker;
import dev.klamm.dashboard.Workers;
import dev.klamm.dashboard.http.Gate;
import dev.klamm.dashboard.http.Route;
import dev.klamm.dashboard.http.SessionRoutes;
import dev.klamm.dashboard.live.Observatory;
import dev.klamm.dashboard.plans.PlanRoutes;
import dev.klamm.dashboard.records.RecordRoutes;
import dev.klamm.dashboard.security.AclRoutes;
import dev.klamm.dashboard.security.QuotaRoutes;
import dev.klamm.dashboard.security.UserRoutes;
import dev.klamm.dashboard.wire.Brokers;
import dev.klamm.dashboard.wire.Configs;
import dev.klamm.dashboard.wire.Offsets;
import dev.klamm.dashboard.wire.Placement;
import io.vertx.core.Context;
import java.util.List;
import java.util.stream.Stream;

/** The list of routes. */
public final class Resources {
    private Resources() {}

    public static List<Route> of(
            Context context, LocalBroker local, Gate gate, Observatory monitor, Brokers brokers, Workers workers) {
        return Stream.of(
                        new SessionRoutes(gate, local.id()).routes(),
                        new ClusterRoutes(local, monitor, workers).routes(),
                        new BrokerRoutes(monitor, brokers, workers).routes(),
                        new SettingRoutes(monitor, brokers, new Configs(brokers)).routes(),
                        new TopicRoutes(monitor, brokers, workers).routes(),
                        new TopicActions(context, local.metadata(), brokers).routes(),
                        new PartitionRoutes(monitor, brokers, workers).routes(),
                        new RecordRoutes(brokers, workers).routes(),
                        new GroupRoutes(monitor, brokers, workers).routes(),
                        new ResetRoutes(monitor, brokers, new Offsets(brokers)).routes(),
                        new ZooKeeperRoutes(local.zooKeeper().apply(context), workers).routes(),
                        new PlacementRoutes(brokers, new Placement(brokers), workers).routes(),
                        new PlanRoutes(context, brokers).routes(),
                        new TransactionRoutes(brokers, workers).routes(),
                        new AclRoutes(brokers, workers).routes(),
                        new UserRoutes(brokers, workers).routes(),
                        new QuotaRoutes(brokers, workers).routes(),
                        new ConnectRoutes(local).routes())
                .flatMap(List::stream)
                .toList();
    }
}
