package dev.klamm.controller.operations;

import dev.klamm.config.ReplicationDefaults;
import dev.klamm.controller.channel.LogEndQueries;
import dev.klamm.controller.mirror.FencedWriter;
import dev.klamm.controller.mirror.MirroredPartition;
import dev.klamm.controller.mirror.MirroredTopic;
import dev.klamm.controller.rules.ReassignmentRules;
import dev.klamm.controller.rules.ReplicaFacts;
import dev.klamm.controller.term.ControllerContext;
import dev.klamm.metadata.TopicInfo;
import dev.klamm.zookeeper.znode.TopicZnode.Replicas;
import dev.klamm.zookeeper.znode.Write;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Begins and finishes reassignments. A partition's replicas and its state change in one transaction. */
record ReassignmentWriter(ControllerContext context, LogEndQueries logEnds) {
    /** For the moves that the controller begins. Each lengthens the topic's znode, which must stay under a megabyte. */
    static final int MAX_MOVES_PER_TOPIC = 500;

    private static final Logger LOG = LoggerFactory.getLogger(ReassignmentWriter.class);
    /** A topic's znode and its partitions' states share one request, which must stay small. */
    private static final int MAX_PARTITIONS_PER_WRITE = 500;

    /** Empty if the partition exists and may move to these replicas. */
    Optional<PartitionRefusal> check(TopicPartition name, List<Integer> target) {
        MirroredPartition partition = context.mirror().livePartition(name);
        if (partition == null) {
            return Optional.of(PartitionRefusal.unknown(name));
        }
        return whyInvalid(target, partition)
                .map(fault -> new PartitionRefusal(
                        Errors.INVALID_REPLICA_ASSIGNMENT, "%s cannot move to %s: %s".formatted(name, target, fault)));
    }

    /**
     * Starts reassigning these partitions, and finishes every reassignment that is ready.
     *
     * @param requested the targets that an operator gave. Each stops {@link ReplicationFactorGrowth} for its partition,
     *     even if it equals the present replicas
     * @param grown the targets that {@link ReplicationFactorGrowth} chose
     */
    Future<Void> advance(Map<MirroredPartition, List<Integer>> requested, Map<MirroredPartition, List<Integer>> grown) {
        Map<MirroredPartition, List<Integer>> targets = new LinkedHashMap<>(grown);
        targets.putAll(requested);
        Set<MirroredPartition> partitions = new LinkedHashSet<>(targets.keySet());
        partitions.addAll(context.mirror().moving());
        partitions.removeIf(partition -> partition.topic().isUnreadable());
        List<Future<Void>> topics = new ArrayList<>();
        MirroredPartition.byTopic(partitions).forEach((topic, members) -> {
            Future<Void> done = Future.succeededFuture();
            for (int start = 0; start < members.size(); start += MAX_PARTITIONS_PER_WRITE) {
                List<MirroredPartition> some =
                        members.subList(start, Math.min(members.size(), start + MAX_PARTITIONS_PER_WRITE));
                done = done.compose(previous -> step(topic, some, targets, requested.keySet()));
            }
            topics.add(done);
        });
        return Future.join(topics).mapEmpty();
    }

    private Optional<String> whyInvalid(List<Integer> target, MirroredPartition partition) {
        if (partition.topic().isUnreadable()) {
            return Optional.of("a znode of its topic cannot be read. The controller's log says more.");
        }
        if (target.isEmpty()) {
            return Optional.of("it needs at least one replica.");
        }
        Set<Integer> seen = new HashSet<>();
        for (int id : target) {
            if (!seen.add(id)) {
                return Optional.of("broker " + id + " is named twice.");
            }
            if (!partition.isOn(id) && !context.mirror().registrations().containsKey(id)) {
                return Optional.of("broker %d is not running. Choose among %s."
                        .formatted(id, context.mirror().registrations().keySet()));
            }
            if (!partition.isOn(id) && context.mirror().isCordoned(id)) {
                return Optional.of(
                        "broker %d is cordoned. Name another, or run: klamm cluster uncordon %d".formatted(id, id));
            }
        }
        return Optional.empty();
    }

    private Future<Void> step(
            MirroredTopic topic,
            List<MirroredPartition> partitions,
            Map<MirroredPartition, List<Integer>> targets,
            Set<MirroredPartition> requested) {
        Map<MirroredPartition, Replicas> changed = new LinkedHashMap<>();
        Set<Integer> growing = new HashSet<>(topic.growing());
        int defaultFactor = ReplicationDefaults.fullFactor(context.config());
        var states = new PartitionStateChanges(context);
        for (MirroredPartition partition : partitions) {
            Replicas next = nextFor(partition, targets.get(partition));
            if (requested.contains(partition) || (!next.isMoving() && next.all().size() >= defaultFactor)) {
                growing.remove(partition.index());
            }
            if (!next.equals(partition.replicas())) {
                changed.put(partition, next);
                if (partition.isStored()) {
                    states.put(partition, ReassignmentRules.stateWith(factsWith(partition, next), partition.state()));
                }
            }
        }
        if (changed.isEmpty() && growing.size() == topic.growing().size()) {
            return Future.succeededFuture();
        }
        Runnable onStored = () -> {
            context.mirror().onRewritten(topic, topic.id(), growing);
            changed.forEach(this::onStored);
        };
        Write rewrite = topic.rewrite(topic.id(), changed, growing);
        return states.storeWith(new FencedWriter.Unit(
                List.of(rewrite), onStored, () -> context.mirror().markStale(topic.name())));
    }

    private Replicas nextFor(MirroredPartition partition, @Nullable List<Integer> newTarget) {
        Replicas underWay = newTarget == null
                ? partition.replicas()
                : ReassignmentRules.toward(
                        newTarget, partition.replicas(), partition.state(), factsWith(partition, partition.replicas()));
        Replicas finished = Replicas.of(underWay.target());
        return ReassignmentRules.mayFinish(underWay, partition.state(), factsWith(partition, finished))
                ? finished
                : underWay;
    }

    private ReplicaFacts factsWith(MirroredPartition partition, Replicas replicas) {
        return new CurrentReplicaFacts(partition, replicas, context.mirror(), context.brokers(), logEnds);
    }

    private void onStored(MirroredPartition partition, Replicas replicas) {
        // Dozens of internal partitions are reassigned whenever a cluster grows.
        Level level = TopicInfo.isInternal(partition.topic().name()) ? Level.DEBUG : Level.INFO;
        String message = replicas.isMoving() ? "{} is moving to the brokers {}." : "{} has moved to the brokers {}.";
        LOG.atLevel(level).log(message, partition.name(), replicas.target());
        context.mirror().assign(partition, replicas);
    }
}
