package dev.klamm.coordinator;

import dev.klamm.loop.Loop;

/**
 * One reading of both clocks.
 *
 * @param monotonicMs for timeouts
 * @param wallMs for times that are stored, and so must mean the same on the next broker
 */
public record Now(long monotonicMs, long wallMs) {
    public static Now on(Loop loop) {
        return new Now(loop.nowMs(), loop.wallClockMs());
    }
}
