package dev.klamm.ops.plan;

/** A plan that is refused before anything has changed. The message gives the cause and the mend. */
public final class BadPlanException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final boolean tooFewRacks;

    BadPlanException(String message) {
        this(message, false);
    }

    BadPlanException(String message, boolean tooFewRacks) {
        super(message);
        this.tooFewRacks = tooFewRacks;
    }

    /** Whether {@link ReassignmentPlanner.Racks#MAY_SHARE} would lift this refusal. */
    public boolean tooFewRacks() {
        return tooFewRacks;
    }
}
