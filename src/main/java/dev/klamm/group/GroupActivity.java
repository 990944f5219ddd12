package dev.klamm.group;

/** A group is active if it has members, or has committed an offset in the last minute. Otherwise it is idle. */
public record GroupActivity(String id, Status status) {
    public enum Status {
        ACTIVE,
        IDLE,
        /** Deleted, or no longer on this broker. */
        GONE
    }
}
