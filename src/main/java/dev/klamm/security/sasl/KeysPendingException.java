package dev.klamm.security.sasl;

import java.util.concurrent.CompletionStage;

/**
 * Thrown if a token cannot be checked until the JWKS is fetched; the check is then retried. Logins of all mechanisms
 * share a few workers, so none may block a worker while it waits for an identity provider.
 */
final class KeysPendingException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final transient CompletionStage<Void> until;

    KeysPendingException(CompletionStage<Void> until) {
        super("The keys are being fetched.", null, false, false);
        this.until = until;
    }

    CompletionStage<Void> until() {
        return until;
    }
}
