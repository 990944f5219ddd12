package dev.klamm.group.assignor;

import dev.klamm.group.assignor.Assignor.Subscriber;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * Improves the assignment of interchangeable items, such as one topic's partitions, so that more are in their owner's
 * rack. Each member ends with as many as it was assigned, and keeps as many of its former ones as that number allows.
 * So only two things are chosen anew: which items a member gives up, and who gets the items that move.
 */
final class RackPreference {
    static final int NOBODY = -1;

    /** The owners are positions in the list of subscribers. */
    record Item(Set<String> racks, int formerOwner, int owner) {}

    private final List<Subscriber> subscribers;
    private final List<Item> items;
    private final int[] owners;
    private final BitSet released = new BitSet();

    /** By position, how many more items a member must get. Negative while it has too many. */
    private final Map<Integer, Integer> needs = new TreeMap<>();

    private RackPreference(List<Subscriber> subscribers, List<Item> items) {
        this.subscribers = subscribers;
        this.items = items;
        this.owners = items.stream().mapToInt(Item::formerOwner).toArray();
        for (Item item : items) {
            needs.merge(item.owner, 1, Integer::sum);
            needs.merge(item.formerOwner, -1, Integer::sum);
        }
    }

    /** The owner of each item. They are the given ones unless others are better, so that ranges stay whole. */
    static int[] owners(List<Subscriber> subscribers, List<Item> items) {
        var preference = new RackPreference(subscribers, items);
        int[] given = items.stream().mapToInt(Item::owner).toArray();
        long localAsGiven = preference.countLocal(given);
        if (localAsGiven == items.size()) {
            return given;
        }
        preference.reassign();
        return preference.countLocal(preference.owners) > localAsGiven ? preference.owners : given;
    }

    private void reassign() {
        Map<String, Integer> room = new HashMap<>();
        Map<String, Deque<Integer>> takersByRack = new HashMap<>();
        needs.forEach((position, need) -> {
            String rack = need > 0 ? subscribers.get(position).rack() : null;
            if (rack != null) {
                room.merge(rack, need, Integer::sum);
                takersByRack.computeIfAbsent(rack, first -> new ArrayDeque<>()).add(position);
            }
        });
        var matching = new RackMatching(room);
        List<Integer> unplaced = new ArrayList<>();
        // A member gives up what is remote for it before what is local, and of each first what is local for a taker.
        for (boolean local : List.of(false, true)) {
            release(local, item -> matching.place(item, items.get(item).racks));
            release(local, unplaced::add);
        }
        takersByRack.forEach((rack, takers) -> give(matching.itemsIn(rack), takers));
        give(unplaced, new ArrayDeque<>(needs.keySet()));
    }

    /** Offers items of the members that have too many, and of nobody. An item is released if it is accepted. */
    private void release(boolean local, IntPredicate accepts) {
        for (int item = 0; item < items.size(); item++) {
            int giver = items.get(item).formerOwner;
            if (!released.get(item) && need(giver) < 0 && isLocal(item, giver) == local && accepts.test(item)) {
                released.set(item);
                needs.merge(giver, 1, Integer::sum);
            }
        }
    }

    private void give(List<Integer> moving, Deque<Integer> takers) {
        for (int item : moving) {
            while (need(takers.element()) == 0) {
                takers.remove();
            }
            owners[item] = takers.element();
            needs.merge(owners[item], -1, Integer::sum);
        }
    }

    private int need(int position) {
        return needs.getOrDefault(position, 0);
    }

    private long countLocal(int[] candidates) {
        return IntStream.range(0, items.size())
                .filter(item -> isLocal(item, candidates[item]))
                .count();
    }

    private boolean isLocal(int item, int position) {
        String rack = position == NOBODY ? null : subscribers.get(position).rack();
        return rack != null && items.get(item).racks.contains(rack);
    }
}
