package dev.klamm.peer;

import dev.klamm.protocol.BrokerSecretRequest;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.message.ApiVersionsRequestData;

/**
 * Tells the brokers' connections from clients' where principal and address do not, so that quotas can exempt them.
 *
 * <p>Each process draws a secret and presents it on every connection that it opens. The token of its incarnation, which
 * it registers in ZooKeeper, is a hash of that secret. So reading ZooKeeper is enough to check a secret, but not to
 * present one. A secret grants no rights. Any thread may call this.
 */
public final class BrokerSecrets {
    private static final int SECRET_BYTES = 32;

    private final byte[] secret = new byte[SECRET_BYTES];
    private final long ownToken;
    private final Map<Integer, Long> tokensByBroker = new ConcurrentHashMap<>();

    public BrokerSecrets() {
        new SecureRandom().nextBytes(secret);
        ownToken = tokenOf(secret);
    }

    /** The first 63 bits of the secret's SHA-256. */
    public static long tokenOf(byte[] secret) {
        try {
            return ByteBuffer.wrap(MessageDigest.getInstance("SHA-256").digest(secret))
                            .getLong()
                    >>> 1;
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JVM has SHA-256", e);
        }
    }

    public long ownToken() {
        return ownToken;
    }

    /** The token stays valid until the broker registers another, since a process outlives a lost session. */
    public void onRegistered(int brokerId, long token) {
        tokensByBroker.put(brokerId, token);
    }

    public boolean isOfBroker(long token) {
        return token == ownToken || tokensByBroker.containsValue(token);
    }

    ApiVersionsRequestData proof() {
        return BrokerSecretRequest.of(secret);
    }
}
