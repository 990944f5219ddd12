package dev.klamm.group.streams;

import static java.util.Comparator.comparingInt;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One instance of the application while tasks are placed: its threads, and what they have been given so far. */
final class AssignedProcess {
    /** One member. */
    static final class Slot {
        final String memberId;
        final AssignedProcess process;
        final TaskSet previous;
        final Set<TaskId> active = new HashSet<>();
        final Set<TaskId> standby = new HashSet<>();

        /** How many active tasks it is to have. */
        int quota;

        Slot(String memberId, AssignedProcess process, TaskSet previous) {
            this.memberId = memberId;
            this.process = process;
            this.previous = previous;
        }

        int room() {
            return quota - active.size();
        }

        int load() {
            return active.size() + standby.size();
        }
    }

    final int index;
    final List<Slot> threads = new ArrayList<>();

    /** Its value in each dimension over which copies are spread, as a number. Negative where it has none. */
    final int[] location;

    /** Active and standby tasks. {@link StandbyPlacement} counts them. */
    int load;

    /** Room only shrinks once the quotas are set, so a process that is full is not searched again. */
    private boolean full;

    AssignedProcess(int index, int[] location) {
        this.index = index;
        this.location = location;
    }

    /** The thread with the most room for active tasks, or null if none has any. */
    @Nullable
    Slot roomiestThread() {
        Slot roomiest = full ? null : Collections.max(threads, comparingInt(Slot::room));
        full = roomiest == null || roomiest.room() <= 0;
        return full ? null : roomiest;
    }

    /** The tasks for each thread, were it given one more. */
    double nextLoad() {
        return (load + 1.0) / threads.size();
    }
}
