package dev.klamm.dashboard.http;

import dev.klamm.security.acl.Flaw;

/** Ends a request with a {@link Problem}. Make one with {@link Problem.Kind#because}. */
public final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final int status;
    private final transient Problem problem;

    Refusal(int status, Problem problem) {
        super(problem.cause(), null, false, false);
        this.status = status;
        this.problem = problem;
    }

    public static Refusal badRequest(String cause, String mend) {
        return Problem.Kind.BAD_REQUEST.because(cause, mend);
    }

    @SuppressWarnings("DoNotCallSuggester") // It throws so that it can be given to Optional.ifPresent.
    public static void refuse(Flaw flaw) {
        throw badRequest(flaw.cause(), flaw.fix());
    }

    public static Refusal notFound(String cause, String mend) {
        return Problem.Kind.NOT_FOUND.because(cause, mend);
    }

    public static Refusal unavailable(String cause) {
        return Problem.Kind.UNAVAILABLE.because(cause, "Look at the cluster's health, and try again.");
    }

    public Problem problem() {
        return problem;
    }

    int status() {
        return status;
    }
}
