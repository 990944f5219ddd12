package dev.klamm.group;

/** A group is active if it has members, or has committed an offset in the last minute. Otherwise it is idle. */
public record GroupActivity(String id, boolean active) {}
