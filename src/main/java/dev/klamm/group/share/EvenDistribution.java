package dev.klamm.group.share;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Gives each of many items to one of fewer holders, so that the holders' counts differ by at most one. Within that, an
 * item prefers a holder with which it has a rack in common, and then one that it had before. Both go by their positions.
 */
final class EvenDistribution {
    private static final int NONE = -1;

    /** {@code previous} are the holders that the item had. */
    record Item(Set<String> racks, List<Integer> previous) {}

    private final List<Item> items;
    private final List<Set<String>> holderRacks;
    private final int[] holderOf;
    private final int[] counts;
    private final int leastCount;

    /** How many more holders may get one item above the least count. */
    private int extras;

    private EvenDistribution(List<Item> items, List<Set<String>> holderRacks) {
        this.items = items;
        this.holderRacks = holderRacks;
        this.holderOf = new int[items.size()];
        this.counts = new int[holderRacks.size()];
        this.leastCount = items.size() / counts.length;
        this.extras = items.size() % counts.length;
        Arrays.fill(holderOf, NONE);
    }

    /** Each item's holder. Where nothing else decides, the first holders get the extra items. */
    static int[] of(List<Item> items, List<Set<String>> holderRacks) {
        var distribution = new EvenDistribution(items, holderRacks);
        distribution.keepPrevious(true);
        distribution.placeInRacks();
        distribution.keepPrevious(false);
        distribution.placeAnywhere();
        return distribution.holderOf;
    }

    private void keepPrevious(boolean onlyInRack) {
        for (int item = 0; item < items.size(); item++) {
            for (int holder : items.get(item).previous()) {
                if (holderOf[item] == NONE
                        && hasRoom(holder)
                        && !(onlyInRack && Collections.disjoint(items.get(item).racks(), holderRacks.get(holder)))) {
                    place(item, holder);
                }
            }
        }
    }

    /** The items with the fewest racks choose first. */
    private void placeInRacks() {
        Map<String, Deque<Integer>> turnsByRack = new HashMap<>();
        for (int holder = 0; holder < counts.length; holder++) {
            for (String rack : holderRacks.get(holder)) {
                turnsByRack.computeIfAbsent(rack, any -> new ArrayDeque<>()).add(holder);
            }
        }
        List<Integer> choosing = unplaced()
                .boxed()
                .sorted(Comparator.comparingInt(item -> items.get(item).racks().size()))
                .toList();
        for (int item : choosing) {
            items.get(item).racks().stream()
                    .map(turnsByRack::get)
                    .filter(turns -> turns != null && dropFull(turns))
                    .min(Comparator.<Deque<Integer>>comparingInt(turns -> counts[turns.getFirst()])
                            .thenComparingInt(Deque::getFirst))
                    .ifPresent(turns -> placeInTurn(item, turns));
        }
    }

    private void placeAnywhere() {
        Deque<Integer> turns =
                new ArrayDeque<>(IntStream.range(0, counts.length).boxed().toList());
        for (int item : unplaced().toArray()) {
            dropFull(turns);
            placeInTurn(item, turns);
        }
    }

    private IntStream unplaced() {
        return IntStream.range(0, items.size()).filter(item -> holderOf[item] == NONE);
    }

    /** Returns whether a holder with room is left, which is then the first. */
    private boolean dropFull(Deque<Integer> turns) {
        while (!turns.isEmpty() && !hasRoom(turns.getFirst())) {
            turns.removeFirst();
        }
        return !turns.isEmpty();
    }

    private void placeInTurn(int item, Deque<Integer> turns) {
        place(item, turns.getFirst());
        turns.add(turns.removeFirst());
    }

    private boolean hasRoom(int holder) {
        return counts[holder] < leastCount || (counts[holder] == leastCount && extras > 0);
    }

    private void place(int item, int holder) {
        holderOf[item] = holder;
        if (++counts[holder] > leastCount) {
            extras--;
        }
    }
}
