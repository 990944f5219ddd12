package dev.klamm.controller;

/** A monotonic clock, and tasks that run later on the caller's thread. */
public interface Timers {
    long nowMs();

    /** Runs the task once. There is no cancelling: a task checks whether it is still wanted. */
    void after(long delayMs, Runnable task);
}
