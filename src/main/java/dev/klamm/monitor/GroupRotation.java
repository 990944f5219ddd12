package dev.klamm.monitor;

import dev.klamm.group.GroupActivity;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Chooses the groups that a sample measures, and keeps the last figures of all. Measuring copies a group, so a sample takes
 * a bounded number of active and of idle ones: those that have waited longest. One thread at a time may use it.
 */
final class GroupRotation {
    /** What the metrics show of a group. */
    record Figures(String id, int members, List<GroupReport.TopicLag> topics) {}

    private final int maxActive;
    private final int maxIdle;

    // A group is in one of the two, and the one that has waited longest comes first.
    private final Map<String, Figures> active = new LinkedHashMap<>();
    private final Map<String, Figures> idle = new LinkedHashMap<>();

    GroupRotation(int maxActive, int maxIdle) {
        this.maxActive = maxActive;
        this.maxIdle = maxIdle;
    }

    /** Takes what has changed since the last call. */
    Set<String> choose(List<GroupActivity> changes) {
        Set<String> chosen = new HashSet<>();
        for (GroupActivity group : changes) {
            switch (group.status()) {
                case ACTIVE -> move(group.id(), idle, active);
                case IDLE -> {
                    // Its figures would otherwise show the members that have left, until every idle group has had a
                    // turn.
                    if (active.containsKey(group.id()) && chosen.size() < maxActive) {
                        chosen.add(group.id());
                    }
                    move(group.id(), active, idle);
                }
                case GONE -> {
                    active.remove(group.id());
                    idle.remove(group.id());
                }
            }
        }
        active.keySet().stream().limit(maxActive).forEach(chosen::add);
        idle.keySet().stream().limit(maxIdle).forEach(chosen::add);
        return chosen;
    }

    void onMeasured(Figures figures) {
        Map<String, Figures> queue = active.containsKey(figures.id()) ? active : idle;
        if (queue.remove(figures.id()) != null) {
            queue.put(figures.id(), figures);
        }
    }

    /** Idle groups that take turns are measured too rarely for a history, and would use up the room for others'. */
    boolean deservesHistory(String id) {
        return active.containsKey(id) || (idle.size() <= maxIdle && idle.containsKey(id));
    }

    /** A group that waits for its first turn has no members and no topics. */
    void forEach(Consumer<Figures> action) {
        active.values().forEach(action);
        idle.values().forEach(action);
    }

    private static void move(String id, Map<String, Figures> from, Map<String, Figures> to) {
        Figures known = from.remove(id);
        to.computeIfAbsent(id, absent -> known == null ? new Figures(id, 0, List.of()) : known);
    }
}
