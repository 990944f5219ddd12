package dev.klamm.broker;

import dev.klamm.broker.Predecessor.Verdict;
import dev.klamm.config.Listener;
import dev.klamm.config.Settings;
import dev.klamm.config.StartupException;
import dev.klamm.metadata.BrokerIdentity;
import dev.klamm.metadata.Endpoint;
import dev.klamm.zookeeper.BrokerZnode;
import io.vertx.core.Future;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Connects the {@link Registration} to the disks and to the rest of the broker. */
final class Enrolment implements Registration.Host {
    private static final Logger LOG = LoggerFactory.getLogger(Enrolment.class);
    /** ZooKeeper expires sessions only at its next tick, and is usually set to tick every two or three seconds. */
    private static final long EXPIRY_SLACK_MS = 5000;

    private final Foundation base;
    private final Life life;
    private final BrokerZnode self;

    private Enrolment(Foundation base, long lifeToken, List<Listener> advertised) {
        this.base = base;
        this.life = new Life(lifeToken, base.logs().vouchedLife(), base.logs().stoppedCleanly());
        this.self = new BrokerZnode(
                advertised.stream()
                        .map(listener ->
                                new Endpoint(listener.name(), listener.host(), listener.port(), listener.protocol().id))
                        .toList(),
                base.config().find(Settings.BROKER_RACK).orElse(null),
                System.currentTimeMillis(),
                new BrokerZnode.Origin(life.name(), Predecessor.machine()));
    }

    static Registration newRegistration(Foundation base, long lifeToken, List<Listener> advertised) {
        var host = new Enrolment(base, lifeToken, advertised);
        return new Registration(
                base.loop(),
                base.zooKeeper(base.context()),
                base.identity(),
                host.self,
                host.life,
                base.counter(),
                base.config().get(Settings.ZOOKEEPER_SESSION_TIMEOUT_MS) + EXPIRY_SLACK_MS,
                host);
    }

    @Override
    public Future<Verdict> judge(BrokerZnode other) {
        return base.link().isAlone()
                ? Future.succeededFuture(Verdict.GONE)
                : base.context()
                        .executeBlocking(() -> Predecessor.judge(
                                other, self, base.config().interBrokerListenerName(), life.vouchedName()));
    }

    /** A crash before the disks know this life leaves them vouching for an older one, and so untrusted. */
    @Override
    public Future<Void> onRegistered(long brokerEpoch) {
        BrokerIdentity identity = base.identity();
        if (identity.epoch() != BrokerIdentity.NO_EPOCH) {
            LOG.info("Broker {} has registered again, with epoch {}.", identity.id(), brokerEpoch);
            identity.onRegistered(brokerEpoch);
            return Future.succeededFuture();
        }
        return base.context().executeBlocking(() -> {
            base.logs().beginLife(life.token());
            identity.onRegistered(brokerEpoch);
            return null;
        });
    }

    @Override
    public void onRefused(StartupException refusal) {
        base.failure().giveUp(refusal);
    }
}
