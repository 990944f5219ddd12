package dev.klamm.group.streams;

import static java.util.Comparator.comparingDouble;
import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNull;

import dev.klamm.group.streams.AssignedProcess.Slot;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * Places the standbys, after the active tasks. The copies of a task are in different processes, which differ in as many
 * tags and racks as they can. Within that, the processes' loads are even. A copy moves only to improve one of the two.
 */
final class StandbyPlacement {
    /** These two bound the work for a huge group, whose placement is then improved by later assignments. */
    private static final int MAX_ROUNDS = 8;

    private static final int MAX_CANDIDATES_IN_A_ROUND = 5_000_000;

    private final List<AssignedProcess> processes;
    private final Map<TaskId, List<Slot>> holders;
    private final int standbys;
    private final int maxCandidates;
    private final Set<AssignedProcess> leastLoadedFirst =
            new TreeSet<>(comparingDouble(AssignedProcess::nextLoad).thenComparingInt(process -> process.index));

    /** For each task, the process of the active one and then those of its standbys. */
    private final Map<TaskId, List<AssignedProcess>> copies = new TreeMap<>();

    /** How many values each dimension has among all processes. */
    private final int[] valueCounts;

    /** {@code holders} has the stateful tasks, as for {@link ActivePlacement}. There must be more processes than standbys. */
    StandbyPlacement(List<AssignedProcess> processes, Map<TaskId, List<Slot>> holders, int standbys) {
        this.processes = processes;
        this.holders = holders;
        this.standbys = standbys;
        this.maxCandidates = Math.max(1, MAX_CANDIDATES_IN_A_ROUND / Math.max(1, holders.size() * standbys));
        this.valueCounts = IntStream.range(0, processes.get(0).location.length)
                .map(dimension -> valuesIn(processes, dimension))
                .toArray();
    }

    void run() {
        if (standbys == 0) {
            return;
        }
        for (AssignedProcess process : processes) {
            process.threads.stream()
                    .flatMap(slot -> slot.active.stream())
                    .filter(holders::containsKey)
                    .forEach(task -> copies.put(task, new ArrayList<>(List.of(process))));
            addLoad(process, process.threads.stream().mapToInt(Slot::load).sum());
        }
        copies.forEach((task, placed) -> holders.getOrDefault(task, List.of()).stream()
                .map(slot -> slot.process)
                .distinct()
                .filter(process -> !process.equals(placed.get(0)))
                .limit(standbys)
                .forEach(process -> add(placed, process)));
        for (List<AssignedProcess> placed : copies.values()) {
            while (placed.size() <= standbys) {
                add(placed, bestBeside(placed));
            }
        }
        // Relieving the overloaded first saves moving copies off a process that would then be refilled.
        double totalLoad = processes.stream().mapToInt(process -> process.load).sum();
        double meanLoad = totalLoad
                / processes.stream().mapToInt(process -> process.threads.size()).sum();
        improve(process -> process.load > Math.ceil(meanLoad * process.threads.size()));
        int rounds = 0;
        while (rounds < MAX_ROUNDS && improve(process -> true)) {
            rounds++;
        }
        Map<AssignedProcess, List<TaskId>> byProcess = new LinkedHashMap<>();
        copies.forEach((task, placed) -> placed.subList(1, placed.size())
                .forEach(process -> byProcess
                        .computeIfAbsent(process, key -> new ArrayList<>())
                        .add(task)));
        byProcess.forEach(StandbyPlacement::shareAmongThreads);
    }

    /** Moves each standby of those processes to a better place if there is one, and tells whether any moved. */
    private boolean improve(Predicate<AssignedProcess> mayLose) {
        boolean moved = false;
        for (List<AssignedProcess> placed : copies.values()) {
            for (AssignedProcess present : List.copyOf(placed.subList(1, placed.size()))) {
                if (mayLose.test(present)) {
                    placed.remove(present);
                    addLoad(present, -1);
                    AssignedProcess best = bestBeside(placed);
                    int gain = spread(best, placed) - spread(present, placed);
                    boolean isBetter = gain > 0 || (gain == 0 && best.nextLoad() < present.nextLoad());
                    add(placed, isBetter ? best : present);
                    moved |= isBetter;
                }
            }
        }
        return moved;
    }

    /** The least loaded of the processes that differ most from those with a copy. */
    private AssignedProcess bestBeside(List<AssignedProcess> placed) {
        int attainable = 0;
        for (int dimension = 0; dimension < valueCounts.length; dimension++) {
            attainable += valueCounts[dimension] > 0 && valuesIn(placed, dimension) < valueCounts[dimension]
                    ? weightOf(dimension)
                    : 0;
        }
        AssignedProcess best = null;
        int bestSpread = -1;
        int tried = 0;
        for (Iterator<AssignedProcess> next = leastLoadedFirst.iterator();
                next.hasNext() && bestSpread < attainable && tried < maxCandidates; ) {
            AssignedProcess process = next.next();
            if (!placed.contains(process)) {
                tried++;
                int spread = spread(process, placed);
                if (spread > bestSpread) {
                    best = process;
                    bestSpread = spread;
                }
            }
        }
        return requireNonNull(best);
    }

    /** In how many dimensions, by weight, the process has a value that none of the others has. */
    private static int spread(AssignedProcess process, List<AssignedProcess> others) {
        int spread = 0;
        for (int dimension = 0; dimension < process.location.length; dimension++) {
            boolean isNew = process.location[dimension] >= 0;
            for (int i = 0; isNew && i < others.size(); i++) {
                isNew = others.get(i).location[dimension] != process.location[dimension];
            }
            spread += isNew ? weightOf(dimension) : 0;
        }
        return spread;
    }

    /** A tag was asked for, so it counts more than the rack. */
    private static int weightOf(int dimension) {
        return dimension == 0 ? 1 : 2;
    }

    private static int valuesIn(List<AssignedProcess> processes, int dimension) {
        var values = new BitSet();
        processes.forEach(process -> values.set(process.location[dimension] + 1));
        values.clear(0);
        return values.cardinality();
    }

    private void add(List<AssignedProcess> placed, AssignedProcess process) {
        placed.add(process);
        addLoad(process, 1);
    }

    private void addLoad(AssignedProcess process, int change) {
        leastLoadedFirst.remove(process);
        process.load += change;
        leastLoadedFirst.add(process);
    }

    /** Evens out the threads, and leaves a task with the thread that had it as far as that allows. */
    private static void shareAmongThreads(AssignedProcess process, List<TaskId> tasks) {
        Set<TaskId> free = new LinkedHashSet<>(tasks);
        int base = process.load / process.threads.size();
        int extras = (int) (process.load % process.threads.size()
                - process.threads.stream().filter(slot -> slot.load() > base).count());
        for (Slot slot : process.threads) {
            for (TaskId task : slot.previous.all().sorted().toList()) {
                boolean takesExtra = slot.load() == base && extras > 0;
                if ((slot.load() < base || takesExtra) && free.remove(task)) {
                    slot.standby.add(task);
                    extras -= takesExtra ? 1 : 0;
                }
            }
        }
        Queue<Slot> emptiestFirst = new PriorityQueue<>(comparingInt(Slot::load));
        emptiestFirst.addAll(process.threads);
        for (TaskId task : free) {
            Slot slot = emptiestFirst.remove();
            slot.standby.add(task);
            emptiestFirst.add(slot);
        }
    }
}
