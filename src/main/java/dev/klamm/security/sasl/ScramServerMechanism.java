package dev.klamm.security.sasl;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.util.Optional;
import org.apache.kafka.common.security.scram.ScramCredential;
import org.apache.kafka.common.security.scram.internals.ScramMechanism;

/** SCRAM (RFC 5802), with the users in ZooKeeper. */
final class ScramServerMechanism implements SaslMechanism {
    static final String MODULE = "ScramLoginModule";

    private final ScramMechanism kind;
    private final ScramCredentialCache users;
    private final byte[] decoySeed = ScramCredentials.newSalt();

    ScramServerMechanism(ScramMechanism kind, ScramCredentialCache users) {
        this.kind = kind;
        this.users = users;
    }

    @Override
    public Exchange begin() {
        return new ScramExchange(kind, this);
    }

    @Override
    public boolean accepts(String user, String password) {
        return !password.isEmpty() && ScramCredentials.matches(kind, parseOrDecoy(user, find(user)), password);
    }

    Optional<ScramUser.Credential> find(String user) {
        return Optional.ofNullable(users.credentialsOf(user).get(kind.mechanismName()));
    }

    ScramCredential parseOrDecoy(String user, Optional<ScramUser.Credential> stored) {
        return stored.flatMap(found -> ScramCredentials.parse(found.text())).orElseGet(() -> decoy(user));
    }

    /** An unknown user gets a stable salt and fails at the last step, just as a wrong password does. */
    private ScramCredential decoy(String user) {
        byte[] salt = ScramCredentials.always(() -> {
            MessageDigest digest = MessageDigest.getInstance("SHA-256");
            digest.update(decoySeed);
            return digest.digest(user.getBytes(UTF_8));
        });
        return ScramCredentials.ofSalted(
                kind, ScramCredentials.newSalt(), ScramCredentials.asSalt(salt), kind.minIterations());
    }
}
