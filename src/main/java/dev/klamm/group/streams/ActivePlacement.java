package dev.klamm.group.streams;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingDouble;

import dev.klamm.group.streams.AssignedProcess.Slot;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.function.ToIntFunction;

/**
 * Places the active tasks.
 *
 * @param holders every task in order, with the members that have its state, the freshest first
 */
record ActivePlacement(List<AssignedProcess> processes, Map<TaskId, List<Slot>> holders) {
    private record Turn(Slot slot, double position) {}

    /** A thread's bid for one task more than the others. The lowest share of its process's threads wins. */
    private record Bid(Slot slot, double share, boolean keepsOne, int surplus) {}

    void run() {
        Map<Slot, List<TaskId>> running = new LinkedHashMap<>();
        Map<Slot, Integer> firstChoices = new HashMap<>();
        holders.forEach((task, slots) -> {
            if (!slots.isEmpty()) {
                Slot first = slots.get(0);
                firstChoices.merge(first, 1, Integer::sum);
                if (first.previous.active().contains(task)) {
                    running.computeIfAbsent(first, slot -> new ArrayList<>()).add(task);
                }
            }
        });
        setQuotas(slot -> running.getOrDefault(slot, List.of()).size(), slot -> firstChoices.getOrDefault(slot, 0));
        Set<TaskId> free = new LinkedHashSet<>(holders.keySet());
        Map<String, Integer> sizes = new HashMap<>();
        free.forEach(task -> sizes.merge(task.subtopology(), 1, Integer::sum));
        Map<String, Integer> released = new HashMap<>();
        running.forEach((slot, tasks) -> {
            keep(slot, tasks, sizes, released);
            slot.active.forEach(free::remove);
        });
        free.removeIf(task -> placeWithState(task, 1));
        free.removeIf(task -> placeWithState(task, Integer.MAX_VALUE));
        deal(free.iterator());
    }

    /** The tasks left over by an even split go to the processes in proportion to their threads. */
    private void setQuotas(ToIntFunction<Slot> running, ToIntFunction<Slot> firstChoices) {
        int members =
                processes.stream().mapToInt(process -> process.threads.size()).sum();
        int base = holders.size() / members;
        List<Bid> bids = new ArrayList<>();
        for (AssignedProcess process : processes) {
            List<Slot> threads = process.threads.stream()
                    .sorted(comparing((Slot slot) -> running.applyAsInt(slot) > base)
                            .thenComparingInt(firstChoices)
                            .reversed())
                    .toList();
            for (int i = 0; i < threads.size(); i++) {
                Slot slot = threads.get(i);
                slot.quota = base;
                bids.add(new Bid(
                        slot,
                        (i + 1.0) / threads.size(),
                        running.applyAsInt(slot) > base,
                        firstChoices.applyAsInt(slot) - base));
            }
        }
        bids.sort(comparingDouble(Bid::share)
                .thenComparing(
                        comparing(Bid::keepsOne).thenComparingInt(Bid::surplus).reversed()));
        bids.subList(0, holders.size() % members).forEach(bid -> bid.slot().quota++);
    }

    /**
     * Subtopologies differ in cost, so a member over its quota gives up tasks of the one of which it has the largest share.
     * Among equals it takes the one of which the fewest were {@code released}, so that a new member gets some of each.
     */
    private static void keep(Slot slot, List<TaskId> tasks, Map<String, Integer> sizes, Map<String, Integer> released) {
        Map<String, Deque<TaskId>> bySubtopology = new LinkedHashMap<>();
        tasks.forEach(task -> bySubtopology
                .computeIfAbsent(task.subtopology(), id -> new ArrayDeque<>())
                .add(task));
        Queue<Deque<TaskId>> largestFirst = new PriorityQueue<>(Comparator.<Deque<TaskId>>comparingDouble(each ->
                        (0.5 - each.size()) / sizes.getOrDefault(each.getFirst().subtopology(), 1))
                .thenComparingInt(each -> released.getOrDefault(each.getFirst().subtopology(), 0)));
        largestFirst.addAll(bySubtopology.values());
        for (int surplus = tasks.size() - slot.quota; surplus > 0; surplus--) {
            Deque<TaskId> largest = largestFirst.remove();
            released.merge(largest.removeLast().subtopology(), 1, Integer::sum);
            if (!largest.isEmpty()) {
                largestFirst.add(largest);
            }
        }
        largestFirst.forEach(slot.active::addAll);
    }

    /** Tries the task's first holders, and the other threads of their processes, which share the state on disk. */
    private boolean placeWithState(TaskId task, int choices) {
        List<Slot> slots = holders.getOrDefault(task, List.of());
        for (Slot holder : slots.subList(0, Math.min(choices, slots.size()))) {
            Slot slot = holder.room() > 0 ? holder : holder.process.roomiestThread();
            if (slot != null) {
                slot.active.add(task);
                return true;
            }
        }
        return false;
    }

    /** Spaces each member's turns evenly, and alternates the processes, so that each subtopology is spread too. */
    private void deal(Iterator<TaskId> tasks) {
        List<Turn> turns = new ArrayList<>();
        for (AssignedProcess process : processes) {
            for (int i = 0; i < process.threads.size(); i++) {
                Slot slot = process.threads.get(i);
                double offset = (i + 0.5) / process.threads.size();
                for (int turn = 0; turn < slot.room(); turn++) {
                    turns.add(new Turn(slot, (turn + offset) / slot.room()));
                }
            }
        }
        turns.sort(comparingDouble(Turn::position));
        turns.forEach(turn -> turn.slot().active.add(tasks.next()));
    }
}
