package dev.klamm.loop;

import org.apache.kafka.common.errors.ApiException;
import org.jspecify.annotations.Nullable;

/**
 * What to do with a throwable that no code was written for. Every thread of a broker is in one thread group, which
 * stops that broker when it is given one, so code on any of them can report without holding a reference.
 */
public final class UnexpectedErrors {
    /** A chain of causes may be circular. */
    private static final int MAX_CAUSES = 10;

    private UnexpectedErrors() {}

    /** Stops the calling thread's broker, with no clean-stop mark. It is for a failure that has no owner. It may return. */
    public static void stopBroker(Throwable failure) {
        Thread thread = Thread.currentThread();
        thread.getThreadGroup().uncaughtException(thread, failure);
    }

    /** For a task with no owner whose caller would swallow what it throws, as scheduled executors and ZooKeeper do. */
    public static void runOrStopBroker(Runnable task) {
        try {
            task.run();
        } catch (RuntimeException | Error e) {
            stopBroker(e);
        }
    }

    /** For code that handles a failed future: futures catch an {@link Error} like any exception, and it must not end there. */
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
    public static void inRequest(@Nullable Throwable failure) {
        Error error = errorIn(failure);
        if (error != null && !(error instanceof StackOverflowError || error instanceof OutOfMemoryError)) {
            stopBroker(error);
        }
    }

    /** The failure or the first of its causes that is an {@link Error}. A refusal has dealt with its cause. */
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
