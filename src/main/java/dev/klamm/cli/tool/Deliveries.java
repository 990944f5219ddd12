package dev.klamm.cli.tool;

import dev.klamm.ops.Quantities;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Counts what became of the records that were given to a producer. Any thread may use it.
 *
 * <p>The timeout runs from the last acknowledgement. The producer's own, {@code delivery.timeout.ms}, includes the time
 * in its buffer, so a short one would fail a large input that is being written slowly.
 */
final class Deliveries {
    private final Duration timeout;
    /** One too low while {@link #sending}, if that record's result has come already. */
    private long unanswered;

    private long acknowledged;
    private long waitingSinceNanos;
    private boolean sending;
    private boolean inputEnded;
    private @Nullable Throwable firstFailure;

    Deliveries(Duration timeout) {
        this.timeout = timeout;
    }

    synchronized void onSending() {
        sending = true;
    }

    /**
     * The wait for a record starts here. Before, the producer may wait for the topic's metadata, which has a timeout
     * and a reason of its own.
     */
    synchronized void onSent() {
        sending = false;
        if (++unanswered == 1) {
            waitingSinceNanos = System.nanoTime();
        }
        if (unanswered <= 1) {
            notifyAll();
        }
    }

    /** With no failure, the record was acknowledged. */
    synchronized void onResult(@Nullable Exception failure) {
        unanswered--;
        if (failure != null) {
            fail(failure);
            return;
        }
        acknowledged++;
        waitingSinceNanos = System.nanoTime();
        if (unanswered == 0) {
            notifyAll();
        }
    }

    synchronized void onInputEnded(@Nullable Throwable failure) {
        sending = false;
        inputEnded = true;
        fail(failure);
    }

    synchronized boolean takesMore() {
        return firstFailure == null;
    }

    synchronized long acknowledged() {
        return acknowledged;
    }

    /**
     * Returns the first failure, or null once all of the input is acknowledged. After a bad record, those before it are
     * still awaited. After a failure that the producer has retried in vain, the others would fare no better.
     */
    synchronized @Nullable Throwable await() {
        while (!isSettled()) {
            long leftNanos = TimeUnit.NANOSECONDS.convert(timeout) - (System.nanoTime() - waitingSinceNanos);
            if (unanswered > 0 && leftNanos <= 0) {
                fail(new TimeoutException("no record was acknowledged for " + Quantities.duration(timeout.toMillis())));
                break;
            }
            try {
                TimeUnit.NANOSECONDS.timedWait(this, unanswered > 0 ? leftNanos : Long.MAX_VALUE);
            } catch (InterruptedException e) {
                throw new InterruptException(e);
            }
        }
        return firstFailure;
    }

    private boolean isSettled() {
        boolean noMoreComes = inputEnded || firstFailure != null;
        return firstFailure instanceof RetriableException || (noMoreComes && !sending && unanswered == 0);
    }

    private void fail(@Nullable Throwable failure) {
        if (firstFailure == null) {
            firstFailure = failure;
        }
        notifyAll();
    }
}
