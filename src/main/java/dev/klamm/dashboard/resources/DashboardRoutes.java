package dev.klamm.dashboard.resources;

import dev.klamm.dashboard.client.ClusterClient;
import dev.klamm.dashboard.client.ConfigClient;
import dev.klamm.dashboard.client.ControllerMirrors;
import dev.klamm.dashboard.client.OffsetClient;
import dev.klamm.dashboard.client.PlacementClient;
import dev.klamm.dashboard.plans.PlanRoutes;
import dev.klamm.dashboard.records.RecordRoutes;
import dev.klamm.dashboard.security.AclRoutes;
import dev.klamm.dashboard.security.QuotaRoutes;
import dev.klamm.dashboard.security.UserRoutes;
import dev.klamm.http.HttpAccessControl;
import dev.klamm.http.Route;
import dev.klamm.loop.WorkerPool;
import dev.klamm.monitor.ClusterMonitor;
import dev.klamm.monitor.LocalBroker;
import dev.klamm.registry.SchemaRegistry;
import io.vertx.core.Context;
import java.util.List;
import java.util.stream.Stream;

/** The list of routes. */
public final class DashboardRoutes {
    private DashboardRoutes() {}

    public static List<Route> of(
            Context context,
            LocalBroker local,
            HttpAccessControl accessControl,
            ClusterMonitor monitor,
            ClusterClient client,
            SchemaRegistry registry,
            WorkerPool workers) {
        return Stream.of(
                        new SessionRoutes(accessControl, local.id()).routes(),
                        new ClusterRoutes(local, monitor, workers).routes(),
                        new BrokerRoutes(monitor, client, workers).routes(),
                        new TelemetryRoutes(monitor, client, workers).routes(),
                        new SettingRoutes(monitor, client, new ConfigClient(client)).routes(),
                        new TopicRoutes(monitor, client, workers).routes(),
                        new TopicChangeRoutes(context, local.metadata(), client).routes(),
                        new PartitionRoutes(monitor, client, workers).routes(),
                        new RecordRoutes(context, client, registry, workers).routes(),
                        new GroupRoutes(monitor, client, workers).routes(),
                        new OffsetResetRoutes(monitor, client, new OffsetClient(client)).routes(),
                        new ZooKeeperRoutes(local.zooKeeper().apply(context), workers).routes(),
                        new PlacementRoutes(client, new PlacementClient(client), workers).routes(),
                        new PlanRoutes(context, client, local.ensemble()).routes(),
                        new MirrorRoutes(new ControllerMirrors(client), workers).routes(),
                        new TransactionRoutes(client, workers).routes(),
                        new AclRoutes(client, workers).routes(),
                        new UserRoutes(client, workers).routes(),
                        new QuotaRoutes(client, workers).routes(),
                        new RegistryRoutes(registry, local.config()).routes(),
                        new SubjectListRoutes(registry, client, workers).routes(),
                        new SchemaTextRoutes(registry, workers).routes(),
                        new ConnectRoutes(local).routes())
                .flatMap(List::stream)
                .toList();
    }
}
