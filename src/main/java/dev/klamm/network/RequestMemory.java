package dev.klamm.network;

import java.util.ArrayDeque;
import java.util.concurrent.Executor;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One event loop's share of the memory for requests, and who may read once it is used up. Then connections wait in line,
 * with two exceptions, both for connections none of whose earlier requests still hold memory:
 *
 * <ul>
 *   <li>Each may have one small buffer. So pings, heartbeats and fetches get through however short memory is.
 *   <li>One at a time may overdraw to finish a large frame. Otherwise half-read frames could hold all the memory, each
 *       waiting for another to free some.
 * </ul>
 */
final class RequestMemory {
    private final long limitBytes;
    private final Executor loop;
    private final ArrayDeque<Account> line = new ArrayDeque<>();
    private @Nullable Account overdrawn;
    private long usedBytes;
    private boolean callScheduled;
    private boolean calling;

    RequestMemory(long limitBytes, Executor loop) {
        this.limitBytes = limitBytes;
        this.loop = loop;
    }

    long usedBytes() {
        return usedBytes;
    }

    int waitingCount() {
        return line.size();
    }

    /** A newcomer does not overtake those in line. */
    boolean isScarce() {
        return usedBytes >= limitBytes || (!line.isEmpty() && !calling);
    }

    /** Lets each in line ask again, in order. Those who are refused again keep their order. */
    private void callLine() {
        callScheduled = false;
        calling = true;
        for (int left = line.size(); left > 0; left--) {
            Account next = line.remove();
            next.waiting = false;
            next.askAgain.run();
        }
        calling = false;
    }

    /** The memory of one connection. It accepts the size of each buffer allocated, and the negative of each freed. */
    final class Account implements IntConsumer {
        private final Runnable askAgain;
        private long ownBytes;
        private boolean waiting;

        Account(Runnable askAgain) {
            this.askAgain = askAgain;
        }

        @Override
        public void accept(int changeBytes) {
            ownBytes += changeBytes;
            usedBytes += changeBytes;
            if (ownBytes == 0 && overdrawn == this) {
                overdrawn = null;
            }
            if (changeBytes < 0 && !line.isEmpty() && !callScheduled) {
                callScheduled = true;
                loop.execute(RequestMemory.this::callLine);
            }
        }

        /**
         * Whether the connection may take another buffer. If not, it is in line and will be told to ask again.
         *
         * @param readerBytes the size of the buffer that the new one replaces
         * @param large whether the frame needs more than a small buffer
         */
        boolean admit(int readerBytes, boolean large) {
            if (waiting) {
                return false;
            }
            if (!isScarce()) {
                return true;
            }
            if (ownBytes == readerBytes && (!large || overdraw())) {
                return true;
            }
            waiting = true;
            line.add(this);
            return false;
        }

        boolean isWaiting() {
            return waiting;
        }

        private boolean overdraw() {
            if (overdrawn == null && (calling || !callScheduled)) {
                overdrawn = this;
            }
            return overdrawn == this;
        }
    }
}
