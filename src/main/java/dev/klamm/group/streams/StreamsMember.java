package dev.klamm.group.streams;

/** One thread of an application: its metadata, its current assignment and its target. */
record StreamsMember(String id, StreamsProfile profile, TaskAssignment assignment, TaskSet target) {
    private static final long MEMBER_BYTES = 1500;

    /** For a task's entries in a target, an assignment and the tables of owners. */
    private static final long TASK_BYTES = 400;

    /** An estimate. */
    long heapBytes() {
        return MEMBER_BYTES
                + (long) Character.BYTES * (id.length() + profile.toStored().length)
                + TASK_BYTES * target.size();
    }

    int epoch() {
        return assignment.epoch();
    }

    boolean isAway() {
        return epoch() == TaskAssignment.AWAY;
    }

    StreamsMember with(TaskAssignment next) {
        return new StreamsMember(id, profile, next, target);
    }

    StreamsMember withTarget(TaskSet next) {
        return new StreamsMember(id, profile, isAway() ? assignment.away(next) : assignment, next);
    }
}
