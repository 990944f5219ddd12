package dev.klamm.admin;

import dev.klamm.security.sasl.BrokerScramUser;
import dev.klamm.security.sasl.ScramCredentialCache;
import dev.klamm.security.sasl.ScramCredentials;
import dev.klamm.zookeeper.ZooKeeperClient;
import dev.klamm.zookeeper.znode.ZnodePaths;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.security.scram.ScramCredential;
import org.apache.kafka.common.security.scram.internals.ScramMechanism;
import org.apache.kafka.common.utils.internals.Sanitizer;

/**
 * Refuses a change of a SCRAM user that would lock brokers out. It guards all mechanisms of such a user alike, since
 * tools change one after the other, and a refusal of the second would leave the first changed.
 */
public final class BrokerUserGuard {
    private final AdminCalls calls;
    private final ZooKeeperClient zooKeeper;
    private final Optional<BrokerScramUser> ownLogin;
    private final boolean inBroker;

    /**
     * Creates a guard.
     *
     * @param zooKeeper must belong to the context
     * @param ownLogin the login in the caller's settings
     * @param inBroker whether a broker runs with that login, which shows that its password is the brokers' real one
     */
    public BrokerUserGuard(
            Context context, ZooKeeperClient zooKeeper, Optional<BrokerScramUser> ownLogin, boolean inBroker) {
        this.calls = new AdminCalls(context);
        this.zooKeeper = zooKeeper;
        this.ownLogin = ownLogin;
        this.inBroker = inBroker;
    }

    /** Fails with a {@link PolicyViolationException}. The changes are those of {@link UserAdmin#alter}. */
    public Future<Void> check(String user, Map<ScramMechanism, Optional<ScramCredential>> changes) {
        Optional<BrokerScramUser> affectedLogin =
                ownLogin.filter(login -> login.name().equals(user));
        return brokers()
                .compose(brokers -> affectedLogin
                        .map(login -> isHarmless(login, changes, brokers))
                        .orElse(Future.succeededFuture(brokers.using(user).isEmpty()))
                        .compose(harmless -> harmless
                                ? Future.<Void>succeededFuture()
                                : Future.<Void>failedFuture(refusal(user, brokers.using(user)))));
    }

    public Future<BrokerUsers> brokers() {
        return calls.run(() -> AdminCalls.catchUp(zooKeeper).compose(caughtUp -> BrokerUsers.read(zooKeeper)));
    }

    /** Whether the stored credential matches the login's password. */
    public Future<Boolean> isStored(BrokerScramUser login) {
        return calls.run(() -> zooKeeper
                .get(ZnodePaths.config(ScramCredentialCache.ENTITY_TYPE, Sanitizer.sanitize(login.name())))
                .map(node -> Optional.ofNullable(StoredBrokerSettings.valuesIn(node)
                                .get(login.kind().mechanismName()))
                        .flatMap(ScramCredentials::parse))
                .compose(stored -> isPasswordOf(login, Map.of(login.kind(), stored))));
    }

    /** Deletes the records of stopped brokers that name the user. A broker writes its own again when it starts. */
    public Future<?> forgetStopped(String user) {
        return calls.run(() -> BrokerUsers.read(zooKeeper)
                .compose(brokers -> Future.all(brokers.using(user).stream()
                        .filter(id -> !brokers.registered().contains(id))
                        .map(id -> BrokerUsers.record(zooKeeper, id, Optional.empty()))
                        .toList())));
    }

    /**
     * Whether the change keeps the password that the brokers use. A command's config file may have been edited since
     * the brokers started. So while any runs as the user, the file's password must also match the stored credential.
     */
    private Future<Boolean> isHarmless(
            BrokerScramUser login, Map<ScramMechanism, Optional<ScramCredential>> changes, BrokerUsers brokers) {
        return isPasswordOf(login, changes)
                .compose(same ->
                        !same || inBroker || brokers.runningWith(login.name()).isEmpty()
                                ? Future.succeededFuture(same)
                                : isStored(login));
    }

    private Future<Boolean> isPasswordOf(
            BrokerScramUser login, Map<ScramMechanism, Optional<ScramCredential>> credentials) {
        return calls.run(() -> calls.context()
                .executeBlocking(
                        () -> credentials.entrySet().stream()
                                .allMatch(each -> each.getValue()
                                        .filter(credential -> login.matches(each.getKey(), credential))
                                        .isPresent()),
                        false));
    }

    private static PolicyViolationException refusal(String user, List<Integer> brokers) {
        return new PolicyViolationException("The user \"" + user + "\" is the login of "
                + (brokers.isEmpty() ? "this broker" : BrokerUsers.describe(brokers))
                + ", which this change would lock out. Move the brokers to another user first:"
                + " see \"The brokers' password\" in docs/security.md.");
    }
}
