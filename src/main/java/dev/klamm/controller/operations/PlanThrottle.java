package dev.klamm.controller.operations;

import dev.klamm.controller.mirror.EntityConfig;
import dev.klamm.controller.mirror.FencedWriter;
import dev.klamm.controller.mirror.PlanStore;
import dev.klamm.controller.rules.ThrottleRules;
import dev.klamm.controller.term.ControllerContext;
import dev.klamm.ops.plan.ReassignmentPlan.Move;
import dev.klamm.zookeeper.ZooKeeperClient;
import dev.klamm.zookeeper.znode.PlanThrottleZnode;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.ZnodePaths;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/**
 * Sets a plan's throttle and takes it back, by the {@link ThrottleRules}. It writes to ZooKeeper and not through the
 * brokers, so one that is down is included. Either step can be repeated, by any controller.
 */
record PlanThrottle(ControllerContext context, ZooKeeperClient zookeeper) {
    private static final int ENTITIES_AT_ONCE = 250;

    Future<Void> set(List<Move> moves, long bytesPerSecond) {
        Map<String, Map<String, String>> brokers = ThrottleRules.ofBrokers(moves, bytesPerSecond);
        Map<String, Map<String, String>> topics = ThrottleRules.ofTopics(moves);
        topics.keySet().removeIf(name -> context.mirror().livePartition(new TopicPartition(name, 0)) == null);
        return change(ZnodePaths.BROKER_ENTITIES, List.copyOf(brokers.keySet()), brokers)
                .compose(done -> change(ZnodePaths.TOPIC_ENTITIES, List.copyOf(topics.keySet()), topics));
    }

    Future<Void> restore() {
        return restore(ZnodePaths.TOPIC_ENTITIES).compose(done -> restore(ZnodePaths.BROKER_ENTITIES));
    }

    private Future<Void> restore(String type) {
        return zookeeper.children(ZnodePaths.planThrottles(type)).compose(names -> change(type, names, Map.of()));
    }

    private Future<Void> change(String type, List<String> names, Map<String, Map<String, String>> wanted) {
        Future<Void> done = Future.succeededFuture();
        for (int from = 0; from < names.size(); from += ENTITIES_AT_ONCE) {
            List<String> some = names.subList(from, Math.min(names.size(), from + ENTITIES_AT_ONCE));
            done = done.compose(previous -> Future.all(some.stream()
                            .map(name -> unitFor(type, name, wanted.getOrDefault(name, Map.of())))
                            .toList()))
                    .compose(units -> context.writer().write(units.list()));
        }
        return done;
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
