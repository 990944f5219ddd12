package dev.klamm.loop;

import org.apache.kafka.common.errors.ApiException;
import org.jspecify.annotations.Nullable;

/**
 * Handles throwables that no code expects. All threads of a broker are in one thread group, whose uncaught-exception
 * handler stops that broker, so code on any of them can report a failure with no reference to the broker.
 */
public final class UnexpectedErrors {
    /** A chain of causes may be circular. */
    private static final int MAX_CAUSES = 10;

    private UnexpectedErrors() {}

    /** Stops the calling thread's broker, with no clean-shutdown marker. It may return, as in an embedded broker. */
    public static void stopBroker(Throwable failure) {
        Thread thread = Thread.currentThread();
        thread.getThreadGroup().uncaughtException(thread, failure);
    }

    /** Stops the broker if the task throws. For callers that swallow it, such as scheduled executors and ZooKeeper. */
    public static void runOrStopBroker(Runnable task) {
        try {
            task.run();
        } catch (RuntimeException | Error e) {
            stopBroker(e);
        }
    }

    /** Stops the broker if an {@link Error} caused the failure. A future catches one like any exception. */
    public static void stopBrokerIfError(@Nullable Throwable failure) {
        Error error = errorIn(failure);
        if (error != null) {
            stopBroker(error);
        }
    }

    /**
     * For a failure that ends one request or connection. What a client sends can overflow the stack, or ask for more
     * memory than there is, and that must not stop the broker. Any other {@link Error} does.
     */
    public static void stopBrokerUnlessClientCaused(@Nullable Throwable failure) {
        Error error = errorIn(failure);
        if (error != null && !(error instanceof StackOverflowError || error instanceof OutOfMemoryError)) {
            stopBroker(error);
        }
    }

    /** The first {@link Error} in the chain of causes, up to any {@link ApiException}, whose cause was handled. */
    public static @Nullable Error errorIn(@Nullable Throwable failure) {
        Throwable cause = failure;
        for (int depth = 0; cause != null && !(cause instanceof ApiException) && depth < MAX_CAUSES; depth++) {
            if (cause instanceof Error error) {
                return error;
            }
            cause = cause.getCause();
        }
        return null;
    }
}
