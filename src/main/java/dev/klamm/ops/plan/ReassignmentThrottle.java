package dev.klamm.ops.plan;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigResource;
import org.jspecify.annotations.Nullable;

/**
 * Kafka's settings for throttling moves: a list of replicas on each topic, and a rate on each broker.
 *
 * <p>What to remove is read from the cluster, so any process can clean up after an interrupted run. A list of {@code *}
 * is a permanent throttle that an operator set. It is left alone, and so are the rates while there is one.
 */
final class ReassignmentThrottle {
    static final String LEADER_REPLICAS = "leader.replication.throttled.replicas";
    static final String FOLLOWER_REPLICAS = "follower.replication.throttled.replicas";
    static final String LEADER_RATE = "leader.replication.throttled.rate";
    static final String FOLLOWER_RATE = "follower.replication.throttled.rate";
    private static final List<String> KEYS = List.of(LEADER_REPLICAS, FOLLOWER_REPLICAS, LEADER_RATE, FOLLOWER_RATE);
    private static final String EVERY_REPLICA = "*";

    private ReassignmentThrottle() {}

    /** Replaces the throttle of any earlier run. A rate of 0 only removes it. */
    static void set(
            ClusterAdmin cluster, ClusterLayout layout, List<ReassignmentPlan.Move> moves, long bytesPerSecond) {
        Map<ConfigResource, Map<String, String>> wanted =
                bytesPerSecond == 0 ? Map.of() : settingsFor(moves, bytesPerSecond);
        Map<ConfigResource, Map<String, String>> present = cluster.ownSettings(Stream.concat(
                        layout.brokers().stream().map(broker -> broker(broker.id())),
                        layout.partitions().stream().map(ReassignmentThrottle::topicOf))
                .collect(Collectors.toSet()));
        boolean permanent = present.values().stream()
                .anyMatch(own -> isPermanent(own.get(LEADER_REPLICAS)) || isPermanent(own.get(FOLLOWER_REPLICAS)));

        Map<ConfigResource, Map<String, Optional<String>>> changes = new HashMap<>();
        present.forEach((resource, own) -> {
            for (String key : KEYS) {
                Optional<String> now = Optional.ofNullable(own.get(key));
                Optional<String> next = Optional.ofNullable(
                        wanted.getOrDefault(resource, Map.of()).get(key));
                boolean setByOperator = resource.type() == ConfigResource.Type.BROKER
                        ? permanent && now.isPresent()
                        : isPermanent(own.get(key));
                if (!setByOperator && !next.equals(now)) {
                    changes.computeIfAbsent(resource, absent -> new HashMap<>()).put(key, next);
                }
            }
        });
        if (!changes.isEmpty()) {
            cluster.configure(changes);
        }
    }

    static void remove(ClusterAdmin cluster, ClusterLayout layout) {
        set(cluster, layout, List.of(), 0);
    }

    private static Map<ConfigResource, Map<String, String>> settingsFor(
            List<ReassignmentPlan.Move> moves, long bytesPerSecond) {
        Map<ConfigResource, Map<String, String>> settings = new HashMap<>();
        Map<String, List<ReassignmentPlan.Move>> byTopic = moves.stream()
                .filter(move -> !move.added().isEmpty())
                .collect(Collectors.groupingBy(move -> move.partition().topic()));
        String rate = Long.toString(bytesPerSecond);
        byTopic.forEach((topic, copies) -> {
            List<String> senders = new ArrayList<>();
            List<String> receivers = new ArrayList<>();
            for (ReassignmentPlan.Move move : copies) {
                // Any of the old replicas may come to lead while the move lasts.
                move.from().forEach(id -> senders.add(move.partition().partition() + ":" + id));
                move.added().forEach(id -> receivers.add(move.partition().partition() + ":" + id));
                Stream.concat(move.from().stream(), move.added().stream())
                        .forEach(id -> settings.put(broker(id), Map.of(LEADER_RATE, rate, FOLLOWER_RATE, rate)));
            }
            settings.put(
                    new ConfigResource(ConfigResource.Type.TOPIC, topic),
                    Map.of(LEADER_REPLICAS, String.join(",", senders), FOLLOWER_REPLICAS, String.join(",", receivers)));
        });
        return settings;
    }

    private static boolean isPermanent(@Nullable String replicas) {
        return replicas != null && replicas.strip().equals(EVERY_REPLICA);
    }

    private static ConfigResource topicOf(ClusterLayout.Partition partition) {
        return new ConfigResource(ConfigResource.Type.TOPIC, partition.id().topic());
    }

    private static ConfigResource broker(int id) {
        return new ConfigResource(ConfigResource.Type.BROKER, Integer.toString(id));
    }
}
