package dev.klamm.ops.plan;

import static dev.klamm.ops.plan.ClusterLayouts.MIB;
import static dev.klamm.ops.plan.ReassignmentPlanner.Racks.KEEP_APART;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.InvalidReplicaAssignmentException;
import org.junit.jupiter.api.Test;

class PlanRunTest {
    private static final TopicPartition A0 = new TopicPartition("a", 0);
    private static final ConfigResource TOPIC = new ConfigResource(ConfigResource.Type.TOPIC, "a");
    private static final ConfigResource BROKER_2 = new ConfigResource(ConfigResource.Type.BROKER, "2");

    private final Cluster cluster = new Cluster();
    private final ReassignmentPlan plan =
            ReassignmentPlanner.assign(cluster.layout(), Map.of(A0, List.of(2, 1)), KEEP_APART);

    @Test
    void throttlesTheMovesAndRemovesTheThrottleWhenTheyEnd() {
        PlanRun run = PlanRun.start(cluster, plan, 10 * MIB);
        assertThat(cluster.settings.get(TOPIC))
                .isEqualTo(Map.of(
                        ReassignmentThrottle.LEADER_REPLICAS,
                        "0:0,0:1",
                        ReassignmentThrottle.FOLLOWER_REPLICAS,
                        "0:2"));
        assertThat(cluster.settings.get(BROKER_2)).containsEntry(ReassignmentThrottle.FOLLOWER_RATE, "10485760");
        assertThat(run.poll(0).remainingMs()).hasValue(10_000);

        cluster.copiedBytes = 25 * MIB;
        PlanProgress quarter = run.poll(20_000);
        assertThat(quarter.fraction()).isEqualTo(0.25);
        assertThat(quarter.remainingMs()).hasValue(60_000);
        assertThat(quarter.ended()).isFalse();
        assertThat(cluster.elected).isEmpty();

        cluster.endMove();
        assertThat(run.poll(21_000).ended()).isTrue();
        assertThat(cluster.settings.values()).allMatch(Map::isEmpty);
        assertThat(cluster.elected).containsExactly(A0);
    }

    @Test
    void anotherProcessFinishesARunThatWasDropped() {
        PlanRun.start(cluster, plan, MIB);

        PlanRun resumed = PlanRun.resume(cluster);
        assertThat(resumed.poll(0).bytes()).isEqualTo(100 * MIB);
        cluster.endMove();

        assertThat(resumed.poll(1).ended()).isTrue();
        assertThat(cluster.settings.values()).allMatch(Map::isEmpty);
        assertThat(cluster.elected).containsExactly(A0);
    }

    @Test
    void aThrottleThatOutlivedItsMovesIsRemoved() {
        PlanRun.start(cluster, plan, MIB);
        cluster.endMove();

        assertThat(PlanRun.resume(cluster).poll(0).ended()).isTrue();
        assertThat(cluster.settings.values()).allMatch(Map::isEmpty);
    }

    @Test
    void aPermanentThrottleAndOtherSettingsStay() {
        Map<String, String> ofTopic = Map.of(ReassignmentThrottle.LEADER_REPLICAS, "*", "retention.ms", "5");
        cluster.settings.put(TOPIC, new HashMap<>(ofTopic));
        cluster.settings.put(BROKER_2, new HashMap<>(Map.of(ReassignmentThrottle.LEADER_RATE, "7")));

        PlanRun.start(cluster, plan, MIB).cancel();

        assertThat(cluster.settings.get(TOPIC)).isEqualTo(ofTopic);
        assertThat(cluster.settings.get(BROKER_2)).containsEntry(ReassignmentThrottle.LEADER_RATE, "7");
    }

    @Test
    void aRefusalLeavesNoThrottle() {
        cluster.refusing = true;

        assertThatThrownBy(() -> PlanRun.start(cluster, plan, MIB))
                .isInstanceOf(InvalidReplicaAssignmentException.class);
        assertThat(cluster.settings.values()).isNotEmpty().allMatch(Map::isEmpty);
    }

    @Test
    void anOutdatedPlanIsRefused() {
        cluster.replicas = List.of(1, 0);

        assertThatThrownBy(() -> PlanRun.start(cluster, plan, MIB)).hasMessageContaining("Plan again");
        assertThat(cluster.settings).isEmpty();
    }

    @Test
    void aMoveThatSomeoneCancelledIsReportedAfterTheMetadataTimeout() {
        PlanRun run = PlanRun.start(cluster, plan, MIB);
        run.poll(0);
        cluster.cancel(List.of(A0));

        assertThat(run.poll(9_999).ended()).isFalse();
        assertThat(run.poll(10_000).diverted()).containsExactly(A0);
    }

    /** Three brokers and one partition of 100 MiB. */
    private static final class Cluster implements ClusterAdmin {
        final Map<ConfigResource, Map<String, String>> settings = new HashMap<>();
        final List<TopicPartition> elected = new ArrayList<>();
        List<Integer> replicas = List.of(0, 1);
        List<Integer> target = List.of();
        long copiedBytes;
        boolean refusing;

        void endMove() {
            replicas = target;
            target = List.of();
        }

        @Override
        public ClusterLayout layout() {
            List<Integer> all =
                    Stream.concat(target.stream(), replicas.stream()).distinct().toList();
            Map<Integer, Long> sizes = Map.of(0, 100 * MIB, 1, 100 * MIB, 2, copiedBytes);
            int leader = replicas.contains(0) ? 0 : 1;
            return new ClusterLayout(
                    ClusterLayouts.brokers(3, 0),
                    List.of(new ClusterLayout.Partition(A0, all, leader, replicas, target, sizes)));
        }

        @Override
        public void reassign(Map<TopicPartition, List<Integer>> targets) {
            if (refusing) {
                throw new InvalidReplicaAssignmentException("refused");
            }
            target = targets.get(A0);
        }

        @Override
        public void cancel(Collection<TopicPartition> partitions) {
            target = List.of();
        }

        @Override
        public Map<ConfigResource, Map<String, String>> ownSettings(Collection<ConfigResource> resources) {
            Map<ConfigResource, Map<String, String>> own = new HashMap<>();
            resources.forEach(resource -> own.put(resource, Map.copyOf(settings.getOrDefault(resource, Map.of()))));
            return own;
        }

        @Override
        public void configure(Map<ConfigResource, Map<String, Optional<String>>> changes) {
            changes.forEach((resource, values) ->
                    values.forEach((key, value) -> settings.computeIfAbsent(resource, absent -> new HashMap<>())
                            .compute(key, (same, old) -> value.orElse(null))));
        }

        @Override
        public void electPreferred(Collection<TopicPartition> partitions) {
            elected.addAll(partitions);
        }
    }
}
