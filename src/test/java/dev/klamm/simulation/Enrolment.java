package dev.klamm.simulation;

import dev.klamm.metadata.BrokerIdentity;
import dev.klamm.zookeeper.BrokerZnode;
import dev.klamm.zookeeper.Write;
import dev.klamm.zookeeper.Znode;
import dev.klamm.zookeeper.Znodes;
import dev.klamm.zookeeper.ZooKeeperClient;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** Keeps one process registered, with its mark where it may have lost records, as the real broker's wiring does. */
final class Enrolment {
    private static final long RETRY_MS = 50;

    private final FakeProcess process;
    private final ZooKeeperClient zooKeeper;
    private final BrokerIdentity self;
    private final BooleanSupplier needsMark;
    private final Runnable onRegistered;
    private boolean attempting;

    Enrolment(
            FakeProcess process,
            ZooKeeperClient zooKeeper,
            BrokerIdentity self,
            BooleanSupplier needsMark,
            Runnable onRegistered) {
        this.process = process;
        this.zooKeeper = zooKeeper;
        this.self = self;
        this.needsMark = needsMark;
        this.onRegistered = onRegistered;
    }

    void start() {
        zooKeeper.watch(Znodes.broker(self.id()), this::attempt);
        attempt();
    }

    private void attempt() {
        if (attempting) {
            process.schedule(RETRY_MS, this::attempt);
            return;
        }
        attempting = true;
        zooKeeper
                .getAll(List.of(Znodes.broker(self.id()), Znodes.untrusted(self.id())))
                .compose(nodes -> register(nodes.get(0), nodes.get(1)))
                .onComplete(outcome -> {
                    attempting = false;
                    if (outcome.failed()) {
                        process.schedule(RETRY_MS, this::attempt);
                    } else if (!outcome.result()) {
                        attempt();
                    }
                });
    }

    /** Gives whether the registration was found, and with it the epoch. */
    private Future<Boolean> register(Optional<Znode> existing, Optional<Znode> mark) {
        if (existing.isPresent() && existing.get().ephemeralOwner() == zooKeeper.sessionId()) {
            self.onRegistered(existing.get().czxid());
            onRegistered.run();
            return Future.succeededFuture(true);
        }
        List<Write> writes = new ArrayList<>();
        if (needsMark.getAsBoolean()) {
            String path = Znodes.untrusted(self.id());
            writes.add(mark.map(node -> Write.set(path, new byte[0], node.version()))
                    .orElse(Write.create(path)));
        }
        existing.ifPresent(stale -> writes.add(Write.delete(Znodes.broker(self.id()), stale.version())));
        var details = new BrokerZnode(
                List.of(FakeNetwork.endpointOf(self.id())), null, 0, new BrokerZnode.Origin("life", "machine"));
        writes.add(Write.createEphemeral(Znodes.broker(self.id()), details.toBytes()));
        return zooKeeper.multi(writes).map(false);
    }
}
