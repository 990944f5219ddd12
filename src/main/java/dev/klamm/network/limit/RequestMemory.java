package dev.klamm.network.limit;

import java.util.ArrayDeque;
import java.util.concurrent.Executor;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One event loop's share of the memory for requests, and who may read once it is used up. Then connections queue,
 * with two exceptions, both for connections none of whose earlier requests still hold memory:
 *
 * <ul>
 *   <li>Each may have one small buffer. So pings, heartbeats and fetches get through however short memory is.
 *   <li>One at a time may exceed the limit to finish a large frame. Otherwise half-read frames could hold all the
 *       memory, each waiting for another to free some.
 * </ul>
 */
public final class RequestMemory {
    private final long limitBytes;
    private final Executor loop;
    private final ArrayDeque<Account> waiters = new ArrayDeque<>();
    private @Nullable Account accountOverLimit;
    private long usedBytes;
    private boolean retryScheduled;
    private boolean retrying;

    public RequestMemory(long limitBytes, Executor loop) {
        this.limitBytes = limitBytes;
        this.loop = loop;
    }

    public long usedBytes() {
        return usedBytes;
    }

    public int waitingCount() {
        return waiters.size();
    }

    /** Also true while connections wait, so that a new one does not overtake them. */
    public boolean isScarce() {
        return usedBytes >= limitBytes || (!waiters.isEmpty() && !retrying);
    }

    /** Lets each waiting connection retry, in order. Those that are refused again keep their order. */
    private void retryWaiters() {
        retryScheduled = false;
        retrying = true;
        for (int left = waiters.size(); left > 0; left--) {
            Account next = waiters.remove();
            next.waiting = false;
            next.onRetry.run();
        }
        retrying = false;
    }

    /** The memory of one connection. It accepts the size of each buffer allocated, and the negative of each freed. */
    public final class Account implements IntConsumer {
        private final Runnable onRetry;
        private long ownBytes;
        private boolean waiting;

        public Account(Runnable onRetry) {
            this.onRetry = onRetry;
        }

        @Override
        public void accept(int changeBytes) {
            ownBytes += changeBytes;
            usedBytes += changeBytes;
            if (ownBytes == 0 && accountOverLimit == this) {
                accountOverLimit = null;
            }
            if (changeBytes < 0 && !waiters.isEmpty() && !retryScheduled) {
                retryScheduled = true;
                loop.execute(RequestMemory.this::retryWaiters);
            }
        }

        /**
         * Whether the connection may take another buffer. If not, it is queued, and its callback will run.
         *
         * @param readerBytes the size of the buffer that the new one replaces
         * @param large whether the frame needs more than a small buffer
         */
        public boolean admit(int readerBytes, boolean large) {
            if (waiting) {
                return false;
            }
            if (!isScarce()) {
                return true;
            }
            if (ownBytes == readerBytes && (!large || tryExceedLimit())) {
                return true;
            }
            waiting = true;
            waiters.add(this);
            return false;
        }

        public boolean isWaiting() {
            return waiting;
        }

        private boolean tryExceedLimit() {
            if (accountOverLimit == null && (retrying || !retryScheduled)) {
                accountOverLimit = this;
            }
            return accountOverLimit == this;
        }
    }
}
