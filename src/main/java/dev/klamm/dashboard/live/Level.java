package dev.klamm.dashboard.live;

/** How bad something is, the best first. */
public enum Level {
    OK,
    WARNING,
    CRITICAL
}
