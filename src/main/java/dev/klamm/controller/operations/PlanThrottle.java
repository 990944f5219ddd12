package dev.klamm.controller.operations;

import dev.klamm.controller.mirror.EntityConfig;
import dev.klamm.controller.mirror.FencedWriter;
import dev.klamm.controller.mirror.PlanStore;
import dev.klamm.controller.rules.ThrottleRules;
import dev.klamm.controller.term.ControllerContext;
import dev.klamm.ops.plan.ReassignmentPlan.Move;
import dev.klamm.zookeeper.ZooKeeperClient;
import dev.klamm.zookeeper.znode.PlanThrottleZnode;
import dev.klamm.zookeeper.znode.PlanZnode;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.ZnodePaths;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Sets a plan's throttle and takes it back, by the {@link ThrottleRules}. It writes to ZooKeeper and not through the
 * brokers, so one that is down is included. Either step can be repeated, by any controller. Each call changes a bounded
 * number of topics and brokers, since a failover waits for the round that it is part of.
 */
final class PlanThrottle {
    private static final int ENTITIES_PER_ROUND = 250;

    /** What one topic or broker is to get from the plan. With nothing wanted, it gets its own settings back. */
    private record Change(String type, String name, Map<String, String> wanted) {}

    /** The changes that the plan, with the rate that it had then, still needs. */
    private record Remaining(PlanZnode plan, List<Change> changes) {}

    private final ControllerContext context;
    private final ZooKeeperClient zookeeper;
    private @Nullable Remaining remaining;
    /** False once this controller has taken everything back. */
    private boolean mayBeSet = true;

    PlanThrottle(ControllerContext context, ZooKeeperClient zookeeper) {
        this.context = context;
        this.zookeeper = zookeeper;
    }

    /** Gives whether the throttle is now set everywhere. */
    Future<Boolean> setSome(PlanZnode plan, List<Move> moves) {
        mayBeSet = true;
        List<Change> changes = remaining != null && remaining.plan().equals(plan)
                ? remaining.changes()
                : changesFor(moves, plan.bytesPerSecond());
        return writeSome(changes).map(rest -> {
            remaining = rest.isEmpty() ? null : new Remaining(plan, rest);
            return rest.isEmpty();
        });
    }

    /** Gives whether the throttle is now gone everywhere. */
    Future<Boolean> restoreSome() {
        remaining = null;
        if (!mayBeSet) {
            return Future.succeededFuture(true);
        }
        Future<List<Change>> topics = restorations(ZnodePaths.TOPIC_ENTITIES);
        Future<List<Change>> brokers = restorations(ZnodePaths.BROKER_ENTITIES);
        return Future.all(topics, brokers)
                .compose(listed -> writeSome(Stream.concat(topics.result().stream(), brokers.result().stream())
                        .toList()))
                .map(rest -> {
                    mayBeSet = !rest.isEmpty();
                    return rest.isEmpty();
                });
    }

    /** The brokers come first, so that a new rate applies at once. */
    private static List<Change> changesFor(List<Move> moves, long bytesPerSecond) {
        List<Change> changes = new ArrayList<>();
        ThrottleRules.ofBrokers(moves, bytesPerSecond)
                .forEach((id, rates) -> changes.add(new Change(ZnodePaths.BROKER_ENTITIES, id, rates)));
        ThrottleRules.ofTopics(moves)
                .forEach((name, lists) -> changes.add(new Change(ZnodePaths.TOPIC_ENTITIES, name, lists)));
        return changes;
    }

    private Future<List<Change>> restorations(String type) {
        return zookeeper
                .children(ZnodePaths.planThrottles(type))
                .map(names -> names.stream()
                        .map(name -> new Change(type, name, Map.of()))
                        .toList());
    }

    /** Gives the changes that are left for later rounds. */
    private Future<List<Change>> writeSome(List<Change> changes) {
        int count = Math.min(changes.size(), ENTITIES_PER_ROUND);
        return Future.all(changes.subList(0, count).stream()
                        .filter(change -> !throttlesDeletedTopic(change))
                        .map(change -> unitFor(change.type(), change.name(), change.wanted()))
                        .toList())
                .compose(units -> context.writer().write(units.list()))
                .map(written -> List.copyOf(changes.subList(count, changes.size())));
    }

    /** Such a change would leave a znode of settings behind. */
    private boolean throttlesDeletedTopic(Change change) {
        return change.type().equals(ZnodePaths.TOPIC_ENTITIES)
                && !change.wanted().isEmpty()
                && context.mirror().livePartition(new TopicPartition(change.name(), 0)) == null;
    }

    /** Takes back the plan's earlier change, if any, and makes the wanted one, if any. */
    private Future<FencedWriter.Unit> unitFor(String type, String name, Map<String, String> wanted) {
        String path = ZnodePaths.planThrottles(type) + "/" + name;
        return EntityConfig.read(zookeeper, type, name)
                .compose(config -> zookeeper.get(path).map(node -> {
                    PlanThrottleZnode earlier = PlanStore.parsed(path, node, PlanThrottleZnode::parse)
                            .orElse(PlanThrottleZnode.NONE);
                    Map<String, String> values =
                            new HashMap<>(ThrottleRules.restore(config.values().orElse(Map.of()), earlier));
                    PlanThrottleZnode next = ThrottleRules.impose(values, wanted);
                    values.putAll(next.set());
                    List<Write> writes =
                            new ArrayList<>(config.values().isPresent() ? config.change(values) : List.of());
                    writes.add(
                            wanted.isEmpty()
                                    ? Write.delete(path, Write.ANY_VERSION)
                                    : Write.put(path, node, next.toBytes()));
                    return new FencedWriter.Unit(writes, () -> {}, () -> {});
                }));
    }
}
