package dev.klamm.security.sasl;

import io.vertx.core.Future;
import java.util.Optional;
import org.apache.kafka.common.security.auth.KafkaPrincipal;

/** Checks a name and a password against the users that the SASL listeners would let in with PLAIN or SCRAM. */
public interface Passwords {
    /**
     * Empty for a wrong password and an unknown user alike. The hashing runs on a worker, and the result comes on the
     * caller's context. The caller limits how many checks wait.
     */
    Future<Optional<KafkaPrincipal>> check(String user, String password);

    /** Stays equal until the user's SCRAM passwords are changed or deleted. It is cheap, and holds secrets. */
    Object editionOf(String user);
}
