package dev.klamm.controller.rules;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;

/** Short immutable lists of broker ids, used as ordered sets. */
public final class BrokerIds {
    private BrokerIds() {}

    public static List<Integer> where(List<Integer> ids, IntPredicate condition) {
        List<Integer> kept = new ArrayList<>(ids.size());
        for (Integer id : ids) {
            if (condition.test(id)) {
                kept.add(id);
            }
        }
        return kept.size() == ids.size() ? ids : List.copyOf(kept);
    }

    public static List<Integer> minus(List<Integer> ids, List<Integer> removed) {
        return ids.isEmpty() || removed.isEmpty() ? ids : where(ids, id -> !removed.contains(id));
    }

    public static List<Integer> union(List<Integer> first, List<Integer> second) {
        if (second.isEmpty()) {
            return first;
        }
        List<Integer> all = new ArrayList<>(first);
        all.addAll(minus(second, first));
        return List.copyOf(all);
    }

    public static boolean same(List<Integer> first, List<Integer> second) {
        return first.size() == second.size() && first.containsAll(second) && second.containsAll(first);
    }
}
