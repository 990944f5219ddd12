package dev.klamm.controller.mirror;

import dev.klamm.ops.plan.ReassignmentPlan.Move;
import dev.klamm.zookeeper.ZooKeeperClient;
import dev.klamm.zookeeper.znode.PlanPartZnode;
import dev.klamm.zookeeper.znode.PlanZnode;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.Znode;
import dev.klamm.zookeeper.znode.ZnodePaths;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The latest plan, as ZooKeeper holds it. Only the controller writes it, so it is read at the start of a term, and after
 * a write that may have failed. A plan starts and ends with a write of its header. Parts under a header that is not
 * running are left from a crash, and are removed.
 */
public final class PlanStore extends MirrorReader {
    private static final Logger LOG = LoggerFactory.getLogger(PlanStore.class);
    private static final List<String> PARENTS = List.of(
            ZnodePaths.PLAN,
            ZnodePaths.PLAN_PARTS,
            ZnodePaths.planThrottles(ZnodePaths.BROKER_ENTITIES),
            ZnodePaths.planThrottles(ZnodePaths.TOPIC_ENTITIES));
    private static final PlanPartZnode EMPTY_PART = new PlanPartZnode(List.of(), Set.of(), List.of());

    private final ZooKeeperClient zookeeper;
    private final FencedWriter writer;
    private final Map<String, PlanPartZnode> partsByPath = new LinkedHashMap<>();
    private Optional<PlanZnode> header = Optional.empty();
    private boolean hasZnode;

    public PlanStore(ZooKeeperClient zookeeper, FencedWriter writer) {
        this.zookeeper = zookeeper;
        this.writer = writer;
    }

    /** False in a cluster that has never had a plan. The znode may be empty or malformed. */
    public boolean hasZnode() {
        return hasZnode;
    }

    public Optional<PlanZnode> latest() {
        return header;
    }

    public Optional<PlanZnode> running() {
        return header.filter(plan -> plan.outcome() == null);
    }

    public Collection<PlanPartZnode> parts() {
        return Collections.unmodifiableCollection(partsByPath.values());
    }

    public List<Move> moves() {
        return parts().stream().flatMap(part -> part.moves().stream()).toList();
    }

    @Override
    Future<?> read() {
        return zookeeper.get(ZnodePaths.PLAN).compose(node -> {
            hasZnode = node.isPresent();
            header = parsed(ZnodePaths.PLAN, node, PlanZnode::parse);
            partsByPath.clear();
            return node.isEmpty() ? Future.succeededFuture() : readParts();
        });
    }

    /** No plan may be running. */
    public Future<Void> create(PlanZnode plan, List<PlanPartZnode> parts) {
        hasZnode = true;
        return removeParts()
                .compose(removed -> zookeeper.getAll(PARENTS))
                .compose(nodes -> {
                    List<FencedWriter.Unit> units = new ArrayList<>();
                    for (int i = 0; i < PARENTS.size(); i++) {
                        if (nodes.get(i).isEmpty()) {
                            units.add(unit(Write.create(PARENTS.get(i)), () -> {}));
                        }
                    }
                    for (int i = 0; i < parts.size(); i++) {
                        String path = ZnodePaths.PLAN_PARTS + "/" + String.format(Locale.ROOT, "%06d", i);
                        PlanPartZnode part = parts.get(i);
                        units.add(unit(Write.create(path, part.toBytes()), () -> partsByPath.put(path, part)));
                    }
                    return writer.write(units);
                })
                .compose(stored -> update(plan));
    }

    public Future<Void> update(PlanZnode plan) {
        return writer.write(List.of(
                unit(Write.set(ZnodePaths.PLAN, plan.toBytes(), Write.ANY_VERSION), () -> header = Optional.of(plan))));
    }

    public Future<Void> markBegun(Set<TopicPartition> begun) {
        List<FencedWriter.Unit> units = new ArrayList<>();
        partsByPath.forEach((path, part) -> {
            if (part.waiting().stream().anyMatch(begun::contains)) {
                PlanPartZnode next = part.withBegun(begun);
                units.add(unit(Write.set(path, next.toBytes(), Write.ANY_VERSION), () -> partsByPath.put(path, next)));
            }
        });
        return writer.write(units);
    }

    public Future<Void> removeParts() {
        return writer.write(partsByPath.keySet().stream()
                .map(path -> unit(Write.delete(path, Write.ANY_VERSION), () -> partsByPath.remove(path)))
                .toList());
    }

    private Future<Void> readParts() {
        return zookeeper.children(ZnodePaths.PLAN_PARTS).compose(names -> {
            List<String> paths = names.stream()
                    .map(name -> ZnodePaths.PLAN_PARTS + "/" + name)
                    .toList();
            return zookeeper.getAll(paths).map(nodes -> {
                for (int i = 0; i < paths.size(); i++) {
                    String path = paths.get(i);
                    partsByPath.put(
                            path,
                            parsed(path, nodes.get(i), PlanPartZnode::parse).orElse(EMPTY_PART));
                }
                return null;
            });
        });
    }

    private FencedWriter.Unit unit(Write write, Runnable onStored) {
        return new FencedWriter.Unit(List.of(write), onStored, this::markStale);
    }

    /** A malformed znode must not end each controller's term in turn. */
    public static <T> Optional<T> parsed(String path, Optional<Znode> node, Function<byte[], T> parser) {
        try {
            return node.map(Znode::data).filter(data -> data.length > 0).map(parser);
        } catch (IllegalArgumentException malformed) {
            LOG.warn("{} is ignored. {}", path, malformed.getMessage());
            return Optional.empty();
        }
    }
}
