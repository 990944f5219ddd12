package dev.klamm.broker;

import dev.klamm.admin.BrokerUserGuard;
import dev.klamm.admin.BrokerUsers;
import dev.klamm.admin.UserAdmin;
import dev.klamm.config.Settings;
import dev.klamm.config.StartupException;
import dev.klamm.security.Authentication;
import dev.klamm.security.sasl.BrokerLogin;
import dev.klamm.security.sasl.BrokerScramUser;
import dev.klamm.zookeeper.ConfigWatcher;
import dev.klamm.zookeeper.ZooKeeperClient;
import io.vertx.core.Future;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.kafka.common.security.scram.ScramCredential;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Wires the cluster's SCRAM users into one broker. */
record ScramUserSetup(BrokerServices base, ConfigWatcher watcher) {
    private static final Logger LOG = LoggerFactory.getLogger(ScramUserSetup.class);
    private static final long RECHECK_MS = 500;
    /** The wait before a password is replaced, so that brokers that are starting with the stored one can register. */
    private static final long GRACE_MS = 5000;

    UserAdmin admin() {
        return new UserAdmin(base.context(), base.newZooKeeperClient(), watcher::catchUp);
    }

    BrokerUserGuard guard() {
        return new BrokerUserGuard(base.context(), base.newZooKeeperClient(), ownLogin(), true);
    }

    /** Blocks, and must run before the listeners open. Throws {@link StartupException}. */
    void load() {
        Authentication authentication = base.authentication();
        if (authentication.hasSasl()) {
            ZooKeeperClient zooKeeper = base.newZooKeeperClient();
            Optional<BrokerScramUser> own = ownLogin();
            own.ifPresent(this::reconcilePassword);
            callZooKeeper(() -> BrokerUsers.record(zooKeeper, base.id(), own.map(BrokerScramUser::name)));
            callZooKeeper(() -> BrokerUsers.recordMismatch(zooKeeper, base.id(), Optional.empty()));
            Blocking.await(authentication.scramUsers().follow(watcher, zooKeeper));
        }
    }

    /**
     * Stores the broker's password if its user has none, since a new cluster could otherwise not form. A different
     * stored password is replaced only if no running broker may be using it, and most of the user's brokers have
     * started with a new one. So one mistyped JAAS entry changes nothing. Before it refuses the start, it waits for the
     * registrations of brokers that have just stopped to expire.
     */
    private void reconcilePassword(BrokerScramUser own) {
        ZooKeeperClient zooKeeper = base.newZooKeeperClient();
        // The users are read afterwards, so no change has to be waited for.
        var admin = new UserAdmin(base.context(), zooKeeper, Future::succeededFuture);
        BrokerUserGuard guard = guard();
        ScramCredential credential = own.newCredential();
        callZooKeeper(() -> admin.addIfAbsent(own.name(), own.kind(), credential));
        if (callZooKeeper(() -> guard.isStored(own))) {
            return;
        }
        callZooKeeper(() -> BrokerUsers.recordMismatch(zooKeeper, base.id(), Optional.of(own.name())));
        long startMs = Blocking.nowMs();
        long timeoutMs = GRACE_MS + base.config().get(Settings.ZOOKEEPER_SESSION_TIMEOUT_MS);
        boolean logged = false;
        do {
            long waitedMs = Blocking.nowMs() - startMs;
            BrokerUsers brokers = callZooKeeper(guard::brokers);
            Optional<StartupException> refusal = objection(own.name(), base.id(), brokers);
            if (refusal.isEmpty()) {
                if (waitedMs >= GRACE_MS || base.brokerZooKeeper().isAlone()) {
                    callZooKeeper(() -> admin.alter(own.name(), Map.of(own.kind(), Optional.of(credential))));
                    LOG.warn(
                            "No other broker runs as \"{}\", so the password in this broker's JAAS entry replaces the stored one.",
                            own.name());
                    return;
                }
            } else if (waitedMs >= timeoutMs || brokers.isUnusedByBrokers(own.name())) {
                throw refusal.get();
            } else if (!logged) {
                logged = true;
                StartupException reason = refusal.get();
                LOG.error("The start waits up to {} s. {} {}", timeoutMs / 1000, reason.problem(), reason.fix());
            }
            Blocking.sleep(RECHECK_MS);
        } while (!callZooKeeper(() -> guard.isStored(own)));
    }

    /** Why this broker's password may not replace the user's stored one. */
    private static Optional<StartupException> objection(String user, int ownId, BrokerUsers brokers) {
        List<Integer> others =
                brokers.runningWith(user).stream().filter(id -> id != ownId).toList();
        if (brokers.isUnusedByBrokers(user)) {
            return mismatch(user, "no broker has logged in as before", "");
        } else if (!others.isEmpty()) {
            return mismatch(
                    user, BrokerUsers.describe(others) + " may be using", "stop all brokers and start them again, or ");
        } else if (!brokers.mostMismatch(user)) {
            return mismatch(
                    user,
                    "stays until most of " + BrokerUsers.describe(brokers.using(user)) + " start with a new one",
                    "start them together, or ");
        }
        return Optional.empty();
    }

    private static Optional<StartupException> mismatch(String user, String reason, String otherFix) {
        return Optional.of(new StartupException(
                "The password in this broker's JAAS entry is not the stored one of the user \"" + user + "\", which "
                        + reason + ".",
                "Correct the entry. If it is right, " + otherFix + "run: klamm users set " + user
                        + " --force --broker-config FILE"));
    }

    private Optional<BrokerScramUser> ownLogin() {
        return base.authentication().brokerLogin().flatMap(BrokerLogin::scramLogin);
    }

    private <T> T callZooKeeper(Supplier<Future<T>> call) {
        return base.brokerZooKeeper().untilAnswered(base.context(), call);
    }
}
