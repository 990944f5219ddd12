package dev.klamm.config;

import org.jspecify.annotations.Nullable;

/** Stops a start for a reason that the operator can fix. It is shown as plain lines, with no stack trace. */
public final class StartupException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final String problem;
    private final String fix;

    /**
     * @param cause a sentence that says what is wrong, and where
     * @param fix a sentence that says what to do about it
     */
    public StartupException(String cause, String fix) {
        this(cause, fix, null);
    }

    public StartupException(String cause, String fix, @Nullable Throwable underlying) {
        super(cause + "\n" + fix, underlying);
        this.problem = cause;
        this.fix = fix;
    }

    public String problem() {
        return problem;
    }

    public String fix() {
        return fix;
    }

    /** For a log line or an error response. */
    public String oneLine() {
        return (problem + " " + fix).replace('\n', ' ');
    }
}
