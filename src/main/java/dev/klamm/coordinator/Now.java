package dev.klamm.coordinator;

import java.util.concurrent.TimeUnit;

/**
 * One reading of both clocks.
 *
 * @param monotonicMs for timeouts
 * @param wallMs for times that are stored, and so must mean the same on the next broker
 */
public record Now(long monotonicMs, long wallMs) {
    static Now read() {
        return new Now(TimeUnit.NANOSECONDS.toMillis(System.nanoTime()), System.currentTimeMillis());
    }
}
