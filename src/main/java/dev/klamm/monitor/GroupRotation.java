package dev.klamm.monitor;

import dev.klamm.group.GroupActivity;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the groups that each sample measures, and keeps every group's last figures. Measuring copies a group, so a
 * sample takes a bounded number of active and of idle groups, least recently measured first. Not thread-safe.
 */
final class GroupRotation {
    /** What the metrics show of a group. */
    record Figures(String id, int members, List<GroupReport.TopicLag> topics, List<PartitionLag> partitions) {}

    record PartitionLag(
            String topic,
            int partition,
            long offset,
            long lag,
            @Nullable ShareFigures share) {}

    private final int maxActive;
    private final int maxIdle;

    // Each group is in one of these maps, least recently measured first.
    private final Map<String, Figures> active = new LinkedHashMap<>();
    private final Map<String, Figures> idle = new LinkedHashMap<>();

    GroupRotation(int maxActive, int maxIdle) {
        this.maxActive = maxActive;
        this.maxIdle = maxIdle;
    }

    /** Applies the changes since the last call, and returns the ids of the groups to measure. */
    Set<String> choose(List<GroupActivity> changes) {
        Set<String> chosen = new HashSet<>();
        for (GroupActivity group : changes) {
            switch (group.status()) {
                case ACTIVE -> move(group.id(), idle, active);
                case IDLE -> {
                    // Measured now, or it would show its former members until its turn among the idle groups.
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

    /** Returns the figures that these replace, or null if the group is gone. */
    @Nullable
    Figures onMeasured(Figures figures) {
        Map<String, Figures> queue = isActive(figures.id()) ? active : idle;
        Figures before = queue.remove(figures.id());
        if (before != null) {
            queue.put(figures.id(), figures);
        }
        return before;
    }

    boolean isActive(String id) {
        return active.containsKey(id);
    }

    boolean has(String id) {
        return isActive(id) || idle.containsKey(id);
    }

    /** Idle groups get a history only while one sample covers them all. Otherwise they are measured too rarely. */
    boolean deservesHistory(String id) {
        return active.containsKey(id) || (idle.size() <= maxIdle && idle.containsKey(id));
    }

    /** A group that has not been measured yet has no members and no topics. */
    void forEach(Consumer<Figures> action) {
        active.values().forEach(action);
        idle.values().forEach(action);
    }

    private static void move(String id, Map<String, Figures> from, Map<String, Figures> to) {
        Figures known = from.remove(id);
        to.computeIfAbsent(id, absent -> known == null ? new Figures(id, 0, List.of(), List.of()) : known);
    }
}
