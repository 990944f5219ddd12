package dev.klamm.simulation;

/** A broken invariant, with the seed and the trace in its message. */
final class InvariantViolation extends AssertionError {
    private static final long serialVersionUID = 1L;

    final Invariant invariant;

    InvariantViolation(Invariant invariant, String report) {
        super(report);
        this.invariant = invariant;
    }
}
