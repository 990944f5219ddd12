package dev.klamm.security.sasl;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Optional;
import org.apache.kafka.common.security.scram.ScramCredential;
import org.apache.kafka.common.security.scram.internals.ScramCredentialUtils;
import org.apache.kafka.common.security.scram.internals.ScramFormatter;
import org.apache.kafka.common.security.scram.internals.ScramMechanism;

/** Creates, formats and parses stored SCRAM credentials. */
public final class ScramCredentials {
    private static final SecureRandom RANDOM = new SecureRandom();
    private static final int SALT_BYTES = 16;

    interface Computation<T> {
        T run() throws GeneralSecurityException;
    }

    private ScramCredentials() {}

    /** Slow by design: not for an event loop. */
    public static ScramCredential of(ScramMechanism kind, String password, int iterations) {
        return of(kind, password, newSalt(), iterations);
    }

    /** From a password that the client has salted and hashed already. */
    public static ScramCredential ofSalted(ScramMechanism kind, byte[] saltedPassword, byte[] salt, int iterations) {
        return unchecked(() -> new ScramFormatter(kind).generateCredential(salt, saltedPassword, iterations));
    }

    /** As Kafka stores it. */
    public static String textOf(ScramCredential credential) {
        return ScramCredentialUtils.credentialToString(credential);
    }

    /** Empty for text that is no credential. */
    public static Optional<ScramCredential> parse(String text) {
        try {
            return Optional.of(ScramCredentialUtils.credentialFromString(text));
        } catch (IllegalArgumentException e) {
            return Optional.empty();
        }
    }

    /** Whether the credential was made from the password. Slow by design. */
    static boolean matches(ScramMechanism kind, ScramCredential credential, String password) {
        ScramCredential remade = of(kind, password, credential.salt(), credential.iterations());
        return MessageDigest.isEqual(credential.storedKey(), remade.storedKey());
    }

    static ScramCredential of(ScramMechanism kind, String password, byte[] salt, int iterations) {
        byte[] salted = unchecked(() -> new ScramFormatter(kind).saltedPassword(password, salt, iterations));
        return ofSalted(kind, salted, salt, iterations);
    }

    static byte[] newSalt() {
        var bytes = new byte[SALT_BYTES];
        RANDOM.nextBytes(bytes);
        return asSalt(bytes);
    }

    /** Digits and letters, like the salts of Kafka's Java client. */
    static byte[] asSalt(byte[] random) {
        return new BigInteger(1, Arrays.copyOf(random, SALT_BYTES))
                .toString(Character.MAX_RADIX)
                .getBytes(US_ASCII);
    }

    /** Runs a computation that can fail only if SHA-2 is missing, which every JVM has. */
    static <T> T unchecked(Computation<T> computation) {
        try {
            return computation.run();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }
}
