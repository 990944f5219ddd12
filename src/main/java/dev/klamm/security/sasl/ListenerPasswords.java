package dev.klamm.security.sasl;

import io.vertx.core.Future;
import io.vertx.core.WorkerExecutor;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.common.security.auth.KafkaPrincipal;

/** The passwords that any of these listeners would accept. */
public record ListenerPasswords(List<ListenerSasl> listeners, ScramUsers users, WorkerExecutor workers)
        implements Passwords {
    @Override
    public Future<Optional<KafkaPrincipal>> check(String user, String password) {
        return workers.executeBlocking(
                () -> listeners.stream().anyMatch(listener -> listener.accepts(user, password))
                        ? Optional.of(new KafkaPrincipal(KafkaPrincipal.USER_TYPE, user))
                        : Optional.empty(),
                false);
    }

    @Override
    public Object editionOf(String user) {
        return users.credentialsOf(user);
    }
}
