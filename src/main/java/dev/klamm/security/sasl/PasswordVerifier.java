package dev.klamm.security.sasl;

import io.vertx.core.Future;
import io.vertx.core.WorkerExecutor;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.common.security.auth.KafkaPrincipal;

/** Checks a name and a password against the users that the SASL listeners would let in with PLAIN or SCRAM. */
public record PasswordVerifier(List<ListenerSasl> listeners, ScramCredentialCache users, WorkerExecutor workers) {
    /**
     * Empty for a wrong password and an unknown user alike. The hashing runs on a worker, and the result comes on the
     * caller's context. The caller limits how many checks wait.
     */
    public Future<Optional<KafkaPrincipal>> check(String user, String password) {
        return workers.executeBlocking(
                () -> listeners.stream().anyMatch(listener -> listener.accepts(user, password))
                        ? Optional.of(new KafkaPrincipal(KafkaPrincipal.USER_TYPE, user))
                        : Optional.empty(),
                false);
    }

    /** A value that stays equal until the user's SCRAM passwords are changed or deleted. Cheap; it holds secrets. */
    public Object credentialsVersionOf(String user) {
        return users.credentialsOf(user);
    }
}
