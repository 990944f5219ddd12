package dev.klamm.ops.plan;

/** A plan that is rejected before anything has changed. The message gives the cause and the fix. */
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

    /** Whether {@link ReassignmentPlanner.Racks#MAY_SHARE} would make the plan acceptable. */
    public boolean tooFewRacks() {
        return tooFewRacks;
    }
}
