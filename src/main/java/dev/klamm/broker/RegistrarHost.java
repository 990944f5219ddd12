package dev.klamm.broker;

import dev.klamm.broker.registration.BrokerRegistrar;
import dev.klamm.broker.registration.Incarnation;
import dev.klamm.broker.registration.PreviousProcessCheck;
import dev.klamm.broker.registration.PreviousProcessCheck.Verdict;
import dev.klamm.config.Listener;
import dev.klamm.config.Settings;
import dev.klamm.config.StartupException;
import dev.klamm.metadata.BrokerIdentity;
import dev.klamm.metadata.Endpoint;
import dev.klamm.zookeeper.znode.BrokerZnode;
import io.vertx.core.Future;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Connects the {@link BrokerRegistrar} to the disks and to the rest of the broker. */
record RegistrarHost(BrokerServices base, Incarnation incarnation, BrokerZnode self) implements BrokerRegistrar.Host {
    private static final Logger LOG = LoggerFactory.getLogger(RegistrarHost.class);
    /** ZooKeeper expires sessions only at its next tick, and is usually set to tick every two or three seconds. */
    private static final long SESSION_EXPIRY_MARGIN_MS = 5000;

    static BrokerRegistrar newRegistrar(BrokerServices base, long incarnationToken, List<Listener> advertised) {
        var incarnation = new Incarnation(
                incarnationToken, base.logs().intactIncarnation(), base.logs().stoppedCleanly());
        var self = new BrokerZnode(
                advertised.stream()
                        .map(listener ->
                                new Endpoint(listener.name(), listener.host(), listener.port(), listener.protocol().id))
                        .toList(),
                base.config().find(Settings.BROKER_RACK).orElse(null),
                System.currentTimeMillis(),
                new BrokerZnode.Origin(incarnation.name(), PreviousProcessCheck.machine())
                        .with(base.config().cordons()));
        return new BrokerRegistrar(
                base.loop(),
                base.newZooKeeperClient(),
                base.identity(),
                self,
                incarnation,
                base.counter(),
                base.config().get(Settings.ZOOKEEPER_SESSION_TIMEOUT_MS) + SESSION_EXPIRY_MARGIN_MS,
                new RegistrarHost(base, incarnation, self));
    }

    @Override
    public Future<Verdict> judge(BrokerZnode other) {
        return base.brokerZooKeeper().isAlone()
                ? Future.succeededFuture(Verdict.GONE)
                : base.context()
                        .executeBlocking(() -> PreviousProcessCheck.judge(
                                other, self, base.config().interBrokerListenerName(), incarnation.intactThroughName()));
    }

    /** A crash before the disks store this incarnation leaves an older one there, so the next start is untrusted. */
    @Override
    public Future<Void> onRegistered(long brokerEpoch) {
        BrokerIdentity identity = base.identity();
        if (identity.epoch() != BrokerIdentity.NO_EPOCH) {
            LOG.info("Broker {} has registered again, with epoch {}.", identity.id(), brokerEpoch);
            identity.onRegistered(brokerEpoch);
            return Future.succeededFuture();
        }
        return base.context().executeBlocking(() -> {
            base.logs().beginIncarnation(incarnation.token());
            identity.onRegistered(brokerEpoch);
            return null;
        });
    }

    @Override
    public void onRefused(StartupException refusal) {
        base.fatalErrors().giveUp(refusal);
    }
}
