package dev.klamm.network;

import dev.klamm.network.limit.ConnectionQuotas;
import dev.klamm.peer.BrokerSecrets;
import dev.klamm.protocol.Apis;
import dev.klamm.protocol.BrokerSecretRequest;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.DescribeClusterRequestData;
import org.apache.kafka.common.message.MetadataRequestData;
import org.jspecify.annotations.Nullable;

/**
 * Applies the connection limits and rates to one accepted connection, unless it turns out to be a broker's.
 *
 * <p>All requests of a connection that presents a broker's secret are exempt. Kafka and older releases present none, so
 * requests that only brokers make are exempt too.
 */
final class ConnectionAdmission {
    private static final long MAX_SPARE_IDLE_NANOS = TimeUnit.SECONDS.toNanos(3);

    private final ConnectionQuotas connectionQuotas;
    private final ConnectionQuotas.Slot slot;
    private final BrokerSecrets secrets;
    private final BooleanSupplier mayBeBroker;
    private final long rateWaitEndsNanos;

    private OptionalLong presentedToken = OptionalLong.empty();
    private boolean secretVerified;
    private boolean provenBroker;
    private boolean fromBroker;
    private boolean rateWaitPending;
    private boolean holdsSlot = true;

    /** {@code mayBeBroker} tells whether the connection has the listener and the rights of a broker. */
    ConnectionAdmission(
            ConnectionQuotas connectionQuotas,
            ConnectionQuotas.Slot slot,
            BrokerSecrets secrets,
            BooleanSupplier mayBeBroker,
            long nowNanos) {
        this.connectionQuotas = connectionQuotas;
        this.slot = slot;
        this.secrets = secrets;
        this.mayBeBroker = mayBeBroker;
        rateWaitEndsNanos = nowNanos + TimeUnit.MILLISECONDS.toNanos(slot.waitMs());
        rateWaitPending = slot.waitMs() > 0;
    }

    /** The time since the accept, less the wait that a connection rate imposed. */
    long ageNanos(long nowNanos) {
        return nowNanos - rateWaitEndsNanos;
    }

    /**
     * Checks each request before it starts, and returns whether to charge it to the quotas. Throws if the connection is
     * over a limit and may not make the request.
     */
    boolean admit(short key, Object request, boolean hasQuotas) throws BadRequestException {
        if (request instanceof ApiVersionsRequestData versions) {
            BrokerSecretRequest.secretIn(versions)
                    .ifPresent(secret -> presentedToken = OptionalLong.of(BrokerSecrets.tokenOf(secret)));
        }
        if (!hasQuotas && !rateWaitPending && slot.exceededLimit() == null) {
            return false;
        }
        if (checkIfFromBroker(key, request) || InterBrokerRequests.isConnectionSetup(key)) {
            return false;
        }
        if (slot.exceededLimit() != null && !(slot.isOverQuota() && isNeededToChangeQuota(key, request))) {
            throw new BadRequestException(slot.exceededLimit());
        }
        return hasQuotas;
    }

    /** Whether it has presented a broker's secret, and has a broker's listener and rights. No client can feign that. */
    boolean isProvenBroker() {
        provenBroker = provenBroker || (verifySecret() && mayBeBroker.getAsBoolean());
        return provenBroker;
    }

    /** What is left of the wait that a connection rate imposed. It is 0 for a broker, and after the first call. */
    int takeWaitMs(long nowNanos) {
        if (!rateWaitPending) {
            return 0;
        }
        rateWaitPending = false;
        return secretVerified || fromBroker
                ? 0
                : (int) TimeUnit.NANOSECONDS.toMillis(Math.max(0, rateWaitEndsNanos - nowNanos));
    }

    /** For a connection over a limit: that limit, once it is idle or too old and is not a broker's. Else null. */
    @Nullable
    String reasonToClose(long nowNanos, long idleNanos, long timeoutNanos) {
        return !fromBroker && (idleNanos > MAX_SPARE_IDLE_NANOS || ageNanos(nowNanos) > timeoutNanos)
                ? slot.exceededLimit()
                : null;
    }

    /** Does nothing the second time. */
    void releaseSlot() {
        if (holdsSlot) {
            holdsSlot = false;
            connectionQuotas.release(slot);
        }
    }

    /** Checked each time, since a broker may connect before its registration has been read here. */
    private boolean verifySecret() {
        secretVerified =
                secretVerified || (presentedToken.isPresent() && secrets.isOfBroker(presentedToken.getAsLong()));
        return secretVerified;
    }

    private boolean checkIfFromBroker(short key, Object request) {
        if (!(verifySecret() || InterBrokerRequests.includes(key, request)) || !mayBeBroker.getAsBoolean()) {
            return false;
        }
        fromBroker = true;
        if (secretVerified && slot.exceededLimit() != null) {
            releaseSlot(); // A large cluster has more connections than there are spare slots.
        }
        return true;
    }

    /** The requests with which an admin client finds a broker and changes a quota. None of them names a topic. */
    private static boolean isNeededToChangeQuota(short key, Object request) {
        return key == Apis.DESCRIBE_CLIENT_QUOTAS.key()
                || key == Apis.ALTER_CLIENT_QUOTAS.key()
                || InterBrokerRequests.isTelemetry(key)
                || request instanceof DescribeClusterRequestData
                || (request instanceof MetadataRequestData metadata
                        && metadata.topics() != null
                        && metadata.topics().isEmpty());
    }
}
