package dev.klamm.broker;

import dev.klamm.api.transaction.LocalMarkers;
import dev.klamm.group.GroupCoordinator;
import dev.klamm.transaction.Outside;
import dev.klamm.transaction.TransactionCoordinator;
import dev.klamm.transaction.TransactionVerticle;

/** Wires the coordinator of transactions to the partitions and the groups that take part in them. */
record Transactions(TransactionCoordinator coordinator, LocalMarkers markers) {
    /** Blocks. */
    static Transactions start(Foundation base, DataPlane data, GroupCoordinator groups, Teardown teardown) {
        var markers = new LocalMarkers(data.partitions(), groups::writeMarker);
        var outside = new Outside(
                base.identity().id(),
                base.metadata(),
                base.features(),
                base.metrics(),
                data.internalLogs(),
                markers::write);
        var verticle = new TransactionVerticle(
                base.config(),
                base.identity(),
                outside,
                base.peers(),
                base.controller(),
                () -> base.loop().call(base.counter()::advance));
        Parts.deploy(base.loops().coordinators(), "the transaction coordinator", verticle, teardown);
        data.partitions().confirmWith(verticle.coordinator());
        return new Transactions(verticle.coordinator(), markers);
    }
}
