package dev.klamm.security.sasl;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.util.Optional;
import javax.security.sasl.SaslException;
import org.apache.kafka.common.security.scram.ScramCredential;
import org.apache.kafka.common.security.scram.internals.ScramMechanism;

/** SCRAM (RFC 5802), with the users in ZooKeeper. */
final class Scram implements Mechanism {
    static final String MODULE = "ScramLoginModule";

    private final ScramMechanism kind;
    private final ScramUsers users;
    private final byte[] decoySeed = ScramCredentials.newSalt();

    Scram(ScramMechanism kind, ScramUsers users) {
        this.kind = kind;
        this.users = users;
    }

    @Override
    public Dialogue begin() {
        return new Attempt();
    }

    @Override
    public boolean accepts(String user, String password) {
        ScramCredential stored = parseOrDecoy(user, find(user));
        return !password.isEmpty()
                && MessageDigest.isEqual(
                        stored.storedKey(),
                        ScramCredentials.of(kind, password, stored.salt(), stored.iterations())
                                .storedKey());
    }

    private Optional<ScramUser.Credential> find(String user) {
        return Optional.ofNullable(users.credentialsOf(user).get(kind.mechanismName()));
    }

    private ScramCredential parseOrDecoy(String user, Optional<ScramUser.Credential> stored) {
        return stored.flatMap(found -> ScramCredentials.parse(found.text())).orElseGet(() -> decoy(user));
    }

    /** An unknown user gets a steady salt and fails at the last step, as a wrong password does. */
    private ScramCredential decoy(String user) {
        byte[] salt = ScramCredentials.always(() -> {
            MessageDigest digest = MessageDigest.getInstance("SHA-256");
            digest.update(decoySeed);
            return digest.digest(user.getBytes(UTF_8));
        });
        return ScramCredentials.ofSalted(
                kind, ScramCredentials.newSalt(), ScramCredentials.asSalt(salt), kind.minIterations());
    }

    /** A dialogue that remembers the account whose credential it checks. */
    private final class Attempt implements Dialogue {
        private final ScramDialogue dialogue = new ScramDialogue(kind, this::credentialOf);
        private Optional<ScramAccount> account = Optional.empty();

        @Override
        public Step answer(byte[] message) throws SaslException {
            return dialogue.answer(message);
        }

        @Override
        public Optional<ScramAccount> account() {
            return account;
        }

        private ScramCredential credentialOf(String user) {
            Optional<ScramUser.Credential> stored = find(user);
            account = stored.map(ScramUser.Credential::account);
            return parseOrDecoy(user, stored);
        }
    }
}
