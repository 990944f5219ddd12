package dev.klamm.loop;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides which parts of a broker have stalled, from a look at their tasks on each tick. It belongs to one thread.
 *
 * <p>Time is added up tick by tick, and a late tick counts for little, so a pause of the whole process is blamed on none
 * of its parts. A stall lasts until the overdue task advances or ends.
 */
public final class Watchdog {
    private static final int TICKS_IN_TIMEOUT = 20;

    /** An order also waits for other services, whose own time limits must run out first. */
    private static final int TIMEOUTS_FOR_AN_ORDER = 6;

    /** What is watched. */
    public enum Kind {
        LOOP,
        DIRECTORY,
        ORDERS
    }

    /**
     * Work that has begun and not ended. What only waits in a queue is no task yet.
     *
     * @param id equal for as long as it is the same work
     * @param progress changes whenever the work advances
     * @param thread the one that does the work, if that is known
     */
    public record Task(Object id, long progress, @Nullable Thread thread) {}

    /** A part with an overdue task. */
    public record Stall(
            Kind kind, String name, long forMs, @Nullable Thread thread) {
        public String describe() {
            String what = switch (kind) {
                case LOOP -> "The event loop " + name + " has not turned";
                case DIRECTORY -> "A file operation in the log directory " + name + " has made no progress";
                case ORDERS -> "An order of the controller has made no progress";
            };
            return what + " for " + forMs / 1000 + " s.";
        }
    }

    /**
     * What one tick found.
     *
     * @param wholeBroker false while other log directories go on, and all else works
     * @param reasonToRestart empty where a disk may be what the loop or the order waits for, which no restart would end
     */
    public record Verdict(List<Stall> stalls, boolean wholeBroker, Optional<Stall> reasonToRestart) {
        public static final Verdict WORKING = new Verdict(List.of(), false, Optional.empty());

        public List<Stall> of(Kind kind) {
            return stalls.stream().filter(stall -> stall.kind() == kind).toList();
        }
    }

    private final long timeoutMs;
    private final List<Part> parts = new ArrayList<>();
    private long lastTickMs;

    public Watchdog(long timeoutMs, long nowMs) {
        this.timeoutMs = timeoutMs;
        this.lastTickMs = nowMs;
    }

    /** How often {@link #onTick} is to be called. */
    public long tickMs() {
        return timeoutMs / TICKS_IN_TIMEOUT;
    }

    /** The supplier is asked once on each tick, and must not block. */
    public void watch(Kind kind, String name, Supplier<List<Task>> tasks) {
        watch(kind, name, 0, tasks);
    }

    /** For tasks that may rightly wait this long for another service, whatever the timeout is. */
    public void watch(Kind kind, String name, long longestWaitMs, Supplier<List<Task>> tasks) {
        parts.add(new Part(kind, name, longestWaitMs, tasks));
    }

    public Verdict onTick(long nowMs) {
        long elapsedMs = Math.min(nowMs - lastTickMs, 2 * tickMs());
        lastTickMs = nowMs;
        parts.forEach(part -> part.look(elapsedMs));
        List<Part> directories =
                parts.stream().filter(part -> part.kind == Kind.DIRECTORY).toList();
        // The flush of a small file can sleep behind that of a large one, and an order behind either.
        for (Part slow : directories) {
            if (slow.hasLongTaskThatAdvanced) {
                slow.restartTimeouts();
                parts.stream().filter(part -> part.kind == Kind.ORDERS).forEach(Part::restartTimeouts);
            }
        }
        var stalls = parts.stream().flatMap(part -> part.stall().stream()).toList();
        long stalledDirectories =
                stalls.stream().filter(stall -> stall.kind() == Kind.DIRECTORY).count();
        boolean everyDirectory = stalledDirectories > 0 && stalledDirectories == directories.size();
        Optional<Stall> reasonToRestart = stalls.stream()
                .filter(stall -> stalledDirectories == 0
                        && directories.stream().noneMatch(directory -> directory.occupies(stall.thread())))
                .findFirst();
        return new Verdict(stalls, everyDirectory || stalls.size() > stalledDirectories, reasonToRestart);
    }

    /** How long a task has been seen, and how long since it last advanced. */
    private record TaskObservation(Task task, long ageMs, long quietMs) {}

    private final class Part {
        private final Kind kind;
        private final String name;
        private final Supplier<List<Task>> tasks;
        private final long limitMs;
        private Map<Object, TaskObservation> observations = Map.of();
        private boolean hasLongTaskThatAdvanced;

        Part(Kind kind, String name, long longestWaitMs, Supplier<List<Task>> tasks) {
            this.kind = kind;
            this.name = name;
            this.tasks = tasks;
            long usualMs = switch (kind) {
                case LOOP -> timeoutMs / 2; // The controller adds its failure timeout before it acts on this one.
                case DIRECTORY -> timeoutMs;
                case ORDERS -> TIMEOUTS_FOR_AN_ORDER * timeoutMs;
            };
            this.limitMs = Math.max(usualMs, longestWaitMs);
        }

        void look(long elapsedMs) {
            Map<Object, TaskObservation> before = observations;
            observations = new HashMap<>();
            hasLongTaskThatAdvanced = false;
            for (Task task : tasks.get()) {
                TaskObservation last = before.get(task.id());
                if (last == null) {
                    observations.put(task.id(), new TaskObservation(task, 0, 0));
                } else {
                    boolean advanced = task.progress() != last.task().progress();
                    long ageMs = last.ageMs() + elapsedMs;
                    observations.put(
                            task.id(), new TaskObservation(task, ageMs, advanced ? 0 : last.quietMs() + elapsedMs));
                    hasLongTaskThatAdvanced |= advanced && ageMs > 2 * tickMs();
                }
            }
        }

        /** Gives the tasks that are not yet overdue their full time again. */
        void restartTimeouts() {
            observations.replaceAll(
                    (id, seen) -> seen.quietMs() >= limitMs ? seen : new TaskObservation(seen.task(), seen.ageMs(), 0));
        }

        boolean occupies(@Nullable Thread thread) {
            return thread != null
                    && observations.values().stream()
                            .anyMatch(seen -> thread.equals(seen.task().thread()));
        }

        Optional<Stall> stall() {
            return observations.values().stream()
                    .filter(seen -> seen.quietMs() >= limitMs)
                    .reduce((one, other) -> one.quietMs() >= other.quietMs() ? one : other)
                    .map(seen ->
                            new Stall(kind, name, seen.quietMs(), seen.task().thread()));
        }
    }
}
