package dev.klamm.simulation;

/** An exception that the product does not expect, thrown where it calls one of the fakes. */
final class InjectedException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    enum Site {
        CLOCK,
        TIME_OF_DAY,
        PEER,
        ZOOKEEPER,
        LOG_READ,
        /** After the log has changed, so that the replica's state lags behind the log. */
        LOG_WRITE
    }

    /** The product's class and method that made the call, such as {@code ReplicaFetcher.startRound}. */
    final String place;

    /** With no stack trace, which would fill the test's output. */
    InjectedException() {
        super(null, null, false, false);
        place = StackWalker.getInstance()
                .walk(frames -> frames.filter(InjectedException::isInProduct).findFirst())
                .map(frame -> frame.getClassName().replaceAll(".*\\.", "") + "." + frame.getMethodName())
                .orElse("a fake");
    }

    @Override
    public String getMessage() {
        return "A simulated bug in " + place;
    }

    private static boolean isInProduct(StackWalker.StackFrame frame) {
        String name = frame.getClassName();
        return name.startsWith("dev.klamm.")
                && !name.matches("dev\\.klamm\\.(simulation|loop|zookeeper)\\..*|.*\\.Now");
    }
}
