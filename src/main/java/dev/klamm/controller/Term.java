package dev.klamm.controller;

import dev.klamm.config.BrokerConfig;
import dev.klamm.loop.Guard;
import dev.klamm.loop.Loop;
import dev.klamm.metadata.IsrChangeLog;
import dev.klamm.zookeeper.ZooKeeperClient;
import java.util.function.Consumer;

/**
 * What the parts of one controller share for as long as it is in office.
 *
 * @param guard ends the term after an unexpected exception
 * @param wake asks for another round of the controller's loop
 */
record Term(
        int brokerId,
        int epoch,
        BrokerConfig config,
        Surroundings outside,
        Guard guard,
        FencedWriter writer,
        Cluster cluster,
        Inboxes inboxes,
        Consumer<ClusterEvent> events,
        IsrChangeLog isrChanges,
        Runnable wake) {
    ZooKeeperClient zookeeper() {
        return outside.zookeeper();
    }

    Loop loop() {
        return guard;
    }
}
