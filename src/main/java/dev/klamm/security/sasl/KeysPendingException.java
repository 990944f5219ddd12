package dev.klamm.security.sasl;

import java.util.concurrent.CompletionStage;

/**
 * A login's message cannot be judged yet, and is to be given again later. Logins of every mechanism share a few workers,
 * so none may wait on one for an identity provider.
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
