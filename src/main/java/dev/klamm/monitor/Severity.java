package dev.klamm.monitor;

/** How bad something is, the best first. */
public enum Severity {
    OK,
    WARNING,
    CRITICAL
}
