package dev.klamm.loop;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides which parts of a broker have stalled, by sampling their tasks on each tick. Not thread-safe.
 *
 * <p>Time is added up tick by tick, and a late tick adds at most two tick intervals, so a pause of the whole process is
 * not taken for a stall. A stall lasts until the overdue task advances or ends.
 */
public final class Watchdog {
    private static final int TICKS_IN_TIMEOUT = 20;

    /** A controller request also waits for other services, whose own timeouts must expire first. */
    private static final int REQUEST_TIMEOUT_FACTOR = 6;

    /** What is watched. */
    public enum Kind {
        LOOP,
        DIRECTORY,
        CONTROLLER_REQUESTS
    }

    /**
     * Work that has started and not finished, or a loop's pending probe. Other queued work is not a task.
     *
     * @param id equal for as long as it is the same work
     * @param progress changes whenever the work advances
     * @param thread the thread that does the work, if known
     */
    public record Task(Object id, long progress, @Nullable Thread thread) {}

    /** A part with an overdue task. */
    public record Stall(
            Kind kind, String name, long forMs, @Nullable Thread thread) {
        public String describe() {
            String what = switch (kind) {
                case LOOP -> "The event loop " + name + " has not turned";
                case DIRECTORY -> "A file operation in the log directory " + name + " has made no progress";
                case CONTROLLER_REQUESTS -> "A request of the controller has made no progress";
            };
            return what + " for " + forMs / 1000 + " s.";
        }
    }

    /**
     * The result of one tick.
     *
     * @param wholeBroker whether a loop, a controller request or every log directory has stalled
     * @param reasonToRestart a stalled loop or request, unless it may be waiting for a disk, which no restart would fix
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

    /** The supplier is called once on each tick, and must not block. */
    public void watch(Kind kind, String name, Supplier<List<Task>> tasks) {
        watch(kind, name, 0, tasks);
    }

    /** Allows the tasks at least {@code longestWaitMs}, which they may rightly spend waiting for another service. */
    public void watch(Kind kind, String name, long longestWaitMs, Supplier<List<Task>> tasks) {
        parts.add(new Part(kind, name, longestWaitMs, tasks));
    }

    public Verdict onTick(long nowMs) {
        long elapsedMs = Math.min(nowMs - lastTickMs, 2 * tickMs());
        lastTickMs = nowMs;
        parts.forEach(part -> part.sample(elapsedMs));
        List<Part> directories =
                parts.stream().filter(part -> part.kind == Kind.DIRECTORY).toList();
        // A small fsync, or a controller request, may wait behind a large fsync. While that advances, neither is
        // overdue.
        for (Part slow : directories) {
            if (slow.hasLongTaskThatAdvanced) {
                slow.restartTimeouts();
                parts.stream()
                        .filter(part -> part.kind == Kind.CONTROLLER_REQUESTS)
                        .forEach(Part::restartTimeouts);
            }
        }
        var stalls = parts.stream().flatMap(part -> part.stall().stream()).toList();
        long stalledDirectories =
                stalls.stream().filter(stall -> stall.kind() == Kind.DIRECTORY).count();
        boolean everyDirectory = stalledDirectories > 0 && stalledDirectories == directories.size();
        Optional<Stall> reasonToRestart = stalls.stream()
                .filter(stall -> stalledDirectories == 0
                        && directories.stream().noneMatch(directory -> directory.isUsingThread(stall.thread())))
                .findFirst();
        return new Verdict(stalls, everyDirectory || stalls.size() > stalledDirectories, reasonToRestart);
    }

    /** How long a task has been seen, and how long since it last advanced. */
    private record TaskObservation(Task task, long ageMs, long noProgressMs) {}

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
                case LOOP -> timeoutMs / 2; // The controller waits for its failure timeout on top of this.
                case DIRECTORY -> timeoutMs;
                case CONTROLLER_REQUESTS -> REQUEST_TIMEOUT_FACTOR * timeoutMs;
            };
            this.limitMs = Math.max(usualMs, longestWaitMs);
        }

        void sample(long elapsedMs) {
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
                            task.id(),
                            new TaskObservation(task, ageMs, advanced ? 0 : last.noProgressMs() + elapsedMs));
                    hasLongTaskThatAdvanced |= advanced && ageMs > 2 * tickMs();
                }
            }
        }

        /** Restarts the timeout of each task that is not yet overdue. */
        void restartTimeouts() {
            observations.replaceAll((id, seen) ->
                    seen.noProgressMs() >= limitMs ? seen : new TaskObservation(seen.task(), seen.ageMs(), 0));
        }

        boolean isUsingThread(@Nullable Thread thread) {
            return thread != null
                    && observations.values().stream()
                            .anyMatch(seen -> thread.equals(seen.task().thread()));
        }

        Optional<Stall> stall() {
            return observations.values().stream()
                    .filter(seen -> seen.noProgressMs() >= limitMs)
                    .reduce((one, other) -> one.noProgressMs() >= other.noProgressMs() ? one : other)
                    .map(seen -> new Stall(
                            kind, name, seen.noProgressMs(), seen.task().thread()));
        }
    }
}
