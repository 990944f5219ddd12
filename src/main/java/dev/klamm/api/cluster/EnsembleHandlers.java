package dev.klamm.api.cluster;

import dev.klamm.api.access.HandlerRegistry;
import dev.klamm.protocol.Apis;
import dev.klamm.zookeeper.EnsembleAdmin;

/** Registers the requests about ZooKeeper's members. */
public final class EnsembleHandlers {
    private EnsembleHandlers() {}

    public static void register(HandlerRegistry registry, EnsembleAdmin ensemble) {
        registry.add(Apis.DESCRIBE_ENSEMBLE, new DescribeEnsembleHandler(ensemble));
        registry.add(Apis.ALTER_ENSEMBLE, new AlterEnsembleHandler(ensemble));
    }
}
