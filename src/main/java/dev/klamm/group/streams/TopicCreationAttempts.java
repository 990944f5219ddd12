package dev.klamm.group.streams;

import dev.klamm.coordinator.Now;
import dev.klamm.loop.Backoff;
import org.jspecify.annotations.Nullable;

/** Spaces out the attempts to create a group's internal topics, and keeps the reason why the last one failed. */
final class TopicCreationAttempts {
    /** After this an attempt whose outcome never came is given up. Longer than a creation may take. */
    private static final long ATTEMPT_MS = 35_000;

    private final Backoff backoff = new Backoff(1000, 30_000);
    private long nextAtMs = Long.MIN_VALUE;
    private @Nullable String failure;

    /** Whether the caller should make an attempt now. If so, it must report the outcome. */
    boolean begin(Now now) {
        if (now.monotonicMs() < nextAtMs) {
            return false;
        }
        nextAtMs = now.monotonicMs() + ATTEMPT_MS;
        return true;
    }

    /** {@code reason} is null after a success. */
    void onEnded(@Nullable String reason, Now now) {
        failure = reason;
        if (reason == null) {
            backoff.reset();
        }
        nextAtMs = now.monotonicMs() + backoff.nextMs();
    }

    @Nullable
    String failure() {
        return failure;
    }
}
