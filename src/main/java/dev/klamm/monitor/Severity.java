package dev.klamm.monitor;

/** The levels of health findings and events, in order of increasing severity. */
public enum Severity {
    OK,
    WARNING,
    CRITICAL
}
