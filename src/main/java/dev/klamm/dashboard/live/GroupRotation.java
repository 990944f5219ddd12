package dev.klamm.dashboard.live;

import dev.klamm.group.GroupActivity;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Chooses the groups that a sample measures, and keeps the last figures of all. Measuring copies a group, so a sample takes
 * a bounded number of active and of idle ones: those that have waited longest. One thread at a time may use it.
 */
final class GroupRotation {
    /** What the metrics show of a group. */
    record Figures(String id, int members, List<GroupReport.TopicLag> topics) {}

    private static final class Tracked {
        private Figures figures;
        private boolean active;
        private boolean listed;

        Tracked(String id) {
            figures = new Figures(id, 0, List.of());
        }
    }

    private final int maxActive;
    private final int maxIdle;
    private final Map<String, Tracked> longestWaitingFirst = new LinkedHashMap<>();
    private int idleCount;

    GroupRotation(int maxActive, int maxIdle) {
        this.maxActive = maxActive;
        this.maxIdle = maxIdle;
    }

    /** Takes all the groups that there are now, and forgets the others. */
    Set<String> choose(List<GroupActivity> groups) {
        for (GroupActivity group : groups) {
            Tracked tracked = longestWaitingFirst.computeIfAbsent(group.id(), Tracked::new);
            tracked.active = group.active();
            tracked.listed = true;
        }
        Set<String> chosen = new HashSet<>();
        int activeCount = 0;
        idleCount = 0;
        for (Iterator<Tracked> all = longestWaitingFirst.values().iterator(); all.hasNext(); ) {
            Tracked tracked = all.next();
            if (!tracked.listed) {
                all.remove();
            } else if (tracked.active ? ++activeCount <= maxActive : ++idleCount <= maxIdle) {
                chosen.add(tracked.figures.id());
            }
            tracked.listed = false;
        }
        return chosen;
    }

    void onMeasured(Figures figures) {
        Tracked tracked = longestWaitingFirst.remove(figures.id());
        if (tracked != null) {
            tracked.figures = figures;
            longestWaitingFirst.put(figures.id(), tracked);
        }
    }

    /** Idle groups that take turns are measured too rarely for a history, and would use up the room for others'. */
    boolean deservesHistory(String id) {
        Tracked tracked = longestWaitingFirst.get(id);
        return tracked != null && (tracked.active || idleCount <= maxIdle);
    }

    /** A group that waits for its first turn has no members and no topics. */
    List<Figures> figures() {
        return longestWaitingFirst.values().stream()
                .map(tracked -> tracked.figures)
                .toList();
    }
}
