package dev.klamm.group.streams;

/** One thread of an application: its metadata, its current assignment and its target. */
record StreamsMember(String id, StreamsProfile profile, TaskAssignment assignment, TaskSet target) {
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
