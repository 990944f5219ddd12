package dev.klamm.group.streams;

import java.util.Set;
import java.util.stream.Stream;

/** Tasks by role. An active task processes records, and a standby only keeps a copy of its state. Do not modify the sets. */
record TaskSet(Set<TaskId> active, Set<TaskId> standby) {
    static final TaskSet NONE = new TaskSet(Set.of(), Set.of());

    boolean has(TaskId task) {
        return active.contains(task) || standby.contains(task);
    }

    Stream<TaskId> all() {
        return Stream.concat(active.stream(), standby.stream());
    }

    int size() {
        return active.size() + standby.size();
    }
}
