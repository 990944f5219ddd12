package dev.klamm.group.assignor;

import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Places as many items as possible in a rack of theirs, where each rack has room for so many: a bipartite matching. */
final class RackMatching {
    private final Map<String, Integer> room;

    /** By rack, and there by the racks that the items could be in, so that a search need not look at each item. */
    private final Map<String, Map<Set<String>, Deque<Integer>>> placed = new HashMap<>();

    /** Full racks from which no item can be moved. That never changes, so they are searched only once. */
    private Set<String> exhausted = Set.of();

    RackMatching(Map<String, Integer> room) {
        this.room = new HashMap<>(room);
    }

    /** Whether the item got a place. Earlier items may move to other racks of theirs, and none loses its place. */
    boolean place(int item, Set<String> racks) {
        Set<String> searched = new HashSet<>(exhausted);
        boolean found = place(item, racks, searched);
        exhausted = found ? exhausted : searched;
        return found;
    }

    /** In order. */
    List<Integer> itemsIn(String rack) {
        return placedIn(rack).values().stream().flatMap(Deque::stream).sorted().toList();
    }

    private boolean place(int item, Set<String> racks, Set<String> searched) {
        String emptiest =
                racks.stream().max(Comparator.comparingInt(this::roomIn)).orElse(null);
        if (emptiest != null && roomIn(emptiest) > 0) {
            room.merge(emptiest, -1, Integer::sum);
            put(item, racks, emptiest);
            return true;
        }
        for (String rack : racks) {
            if (searched.add(rack) && moveOneOutOf(rack, searched)) {
                put(item, racks, rack);
                return true;
            }
        }
        return false;
    }

    private boolean moveOneOutOf(String rack, Set<String> searched) {
        for (var alike : placedIn(rack).entrySet()) {
            Deque<Integer> items = alike.getValue();
            if (!items.isEmpty() && place(items.getLast(), alike.getKey(), searched)) {
                items.removeLast();
                return true;
            }
        }
        return false;
    }

    private void put(int item, Set<String> racks, String rack) {
        placedIn(rack).computeIfAbsent(racks, alike -> new ArrayDeque<>()).add(item);
    }

    private Map<Set<String>, Deque<Integer>> placedIn(String rack) {
        return placed.computeIfAbsent(rack, first -> new LinkedHashMap<>());
    }

    private int roomIn(String rack) {
        return room.getOrDefault(rack, 0);
    }
}
