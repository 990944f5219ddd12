package dev.klamm.repair;

import dev.klamm.config.BrokerConfig;
import dev.klamm.log.dir.LogManager;
import dev.klamm.loop.Loop;
import dev.klamm.metadata.Endpoint;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.metrics.Metrics;
import dev.klamm.partition.Partitions;
import dev.klamm.peer.Peer;
import java.util.function.Function;

/**
 * What scrubs and repairs need from the broker.
 *
 * @param loop owns their schedule, and their connections
 * @param dial opens a connection on that loop
 */
public record RepairContext(
        int brokerId,
        BrokerConfig config,
        Loop loop,
        LogManager logs,
        Partitions partitions,
        MetadataCache metadata,
        Function<Endpoint, Peer> dial,
        Metrics metrics,
        RepairListener listener) {}
