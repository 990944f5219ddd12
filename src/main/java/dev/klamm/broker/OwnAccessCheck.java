package dev.klamm.broker;

import dev.klamm.config.Listener;
import dev.klamm.loop.FaultLog;
import dev.klamm.metadata.Endpoint;
import dev.klamm.peer.Peer;
import dev.klamm.protocol.Apis;
import dev.klamm.security.sasl.BrokerLogin;
import io.vertx.core.AsyncResult;
import java.util.List;
import java.util.Optional;
import javax.security.sasl.SaslException;
import org.apache.kafka.common.message.AlterPartitionRequestData;
import org.apache.kafka.common.message.AlterPartitionResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Checks that the stored passwords and the ACLs still allow this broker's inter-broker requests. Whenever either
 * changes, it calls its own inter-broker listener, so the result holds for whatever principal and address the other
 * brokers see. Its state belongs to the broker's context, and any thread may read the result.
 */
final class OwnAccessCheck {
    private static final long TICK_MS = 500;
    private static final long RETRY_MS = 10_000;
    private static final long TIMEOUT_MS = 5_000;
    private static final short VERSION = 2;

    /** These messages name no user, since the health checks that show them need no login. */
    private static final String LOGIN_REFUSED =
            "This broker's own login is refused. Make the password in its JAAS entry that of its user again:"
                    + " see \"The brokers' password\" in docs/security.md.";

    private static final String ACTION_DENIED =
            "The ACLs deny this broker ClusterAction on the cluster. Add its principal, which the audit log names, to"
                    + " super.users, or allow it that.";

    private final FaultLog faults = new FaultLog(LoggerFactory.getLogger(OwnAccessCheck.class));
    private final BrokerServices base;
    private final @Nullable AclComponents acls;
    private final Endpoint self;
    /** Only password logins are checked. A token may fail in an outage of its provider, which is reported elsewhere. */
    private final Optional<String> passwordUser;

    private List<Object> checkedVersions = List.of();
    private long retryAtMs = Long.MAX_VALUE;
    private boolean requestInFlight;
    private volatile @Nullable String fault;

    OwnAccessCheck(BrokerServices base, @Nullable AclComponents acls, Listener advertised) {
        this.base = base;
        this.acls = acls;
        this.self = new Endpoint(advertised.name(), advertised.host(), advertised.port(), advertised.protocol().id);
        this.passwordUser = base.authentication().brokerLogin().flatMap(BrokerLogin::passwordUser);
    }

    /** Call this once the listeners are open. With neither ACLs nor a password there is nothing to check. */
    void start(ShutdownSequence shutdown) {
        if (acls != null || passwordUser.isPresent()) {
            long timer = base.vertx().setPeriodic(TICK_MS, id -> base.loop().execute(() -> onTick()));
            shutdown.add("the check of its own rights", () -> base.vertx().cancelTimer(timer));
        }
    }

    /** Empty unless the broker is locked out. */
    Optional<String> fault() {
        return Optional.ofNullable(fault);
    }

    private void onTick() {
        List<Object> currentVersions = List.of(
                acls == null ? 0L : acls.store().authorizer().version(),
                passwordUser.flatMap(
                        user -> base.authentication().passwords().map(all -> all.credentialsVersionOf(user))));
        if (requestInFlight || (currentVersions.equals(checkedVersions) && Blocking.nowMs() < retryAtMs)) {
            return;
        }
        checkedVersions = currentVersions;
        requestInFlight = true;
        Peer peer = base.peers().open(base.context(), self, "klamm-self-check");
        // This AlterPartition needs ClusterAction, and changes nothing, since it names no partition and no broker.
        peer.send(Apis.ALTER_PARTITION, VERSION, new AlterPartitionRequestData().setBrokerId(-1), TIMEOUT_MS)
                .onComplete(response -> {
                    requestInFlight = false;
                    peer.close();
                    onResponse(response);
                });
    }

    /** Any failure other than a rejected login or a denial leaves the last result unchanged. */
    private void onResponse(AsyncResult<AlterPartitionResponseData> response) {
        retryAtMs = Blocking.nowMs() + RETRY_MS;
        if (response.failed()) {
            if (response.cause() instanceof SaslException && passwordUser.isPresent()) {
                onLockedOut(LOGIN_REFUSED);
            }
        } else if (response.result().errorCode() == Errors.CLUSTER_AUTHORIZATION_FAILED.code()) {
            onLockedOut(ACTION_DENIED);
        } else {
            retryAtMs = Long.MAX_VALUE;
            fault = null;
            faults.ended(self, "This broker is let in as a broker again.");
        }
    }

    private void onLockedOut(String reason) {
        fault = reason;
        faults.error(self, "{}", reason);
    }
}
