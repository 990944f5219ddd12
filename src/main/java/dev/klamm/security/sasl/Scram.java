package dev.klamm.security.sasl;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.util.Map;
import javax.security.auth.callback.Callback;
import javax.security.auth.callback.CallbackHandler;
import javax.security.auth.callback.NameCallback;
import javax.security.auth.callback.UnsupportedCallbackException;
import javax.security.sasl.SaslException;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.security.scram.ScramCredential;
import org.apache.kafka.common.security.scram.ScramCredentialCallback;
import org.apache.kafka.common.security.scram.internals.ScramMechanism;
import org.apache.kafka.common.security.scram.internals.ScramSaslServer;
import org.apache.kafka.common.security.token.delegation.internals.DelegationTokenCredentialCallback;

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
        ScramSaslServer server = ScramCredentials.always(() -> new ScramSaslServer(kind, Map.of(), new Lookup()));
        return message -> {
            try {
                byte[] reply = server.evaluateResponse(message);
                return server.isComplete() ? Step.welcome(reply, server.getAuthorizationID()) : Step.challenge(reply);
            } catch (SaslException | SaslAuthenticationException | IllegalArgumentException e) {
                throw new SaslException(WRONG_PASSWORD);
            }
        };
    }

    @Override
    public boolean accepts(String user, String password) {
        ScramCredential stored = credentialOf(user);
        return !password.isEmpty()
                && MessageDigest.isEqual(
                        stored.storedKey(),
                        ScramCredentials.of(kind, password, stored.salt(), stored.iterations())
                                .storedKey());
    }

    private ScramCredential credentialOf(String user) {
        return users.find(user, kind.mechanismName()).orElseGet(() -> decoy(user));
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

    private final class Lookup implements CallbackHandler {
        @Override
        public void handle(Callback[] callbacks) throws UnsupportedCallbackException {
            String user = "";
            for (Callback callback : callbacks) {
                if (callback instanceof NameCallback name) {
                    user = name.getDefaultName();
                } else if (callback instanceof ScramCredentialCallback wanted
                        && !(callback instanceof DelegationTokenCredentialCallback)) {
                    wanted.scramCredential(credentialOf(user));
                } else {
                    throw new UnsupportedCallbackException(callback);
                }
            }
        }
    }
}
