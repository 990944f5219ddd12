package dev.klamm.dashboard.resources;

import static dev.klamm.monitor.ClusterSnapshot.ifKnown;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;

import dev.klamm.dashboard.client.ClusterClient;
import dev.klamm.http.HttpCall;
import dev.klamm.http.Listing;
import dev.klamm.http.Page;
import dev.klamm.http.Route;
import dev.klamm.http.RouteAccess;
import dev.klamm.loop.WorkerPool;
import dev.klamm.metadata.PartitionInfo;
import dev.klamm.metadata.TopicInfo;
import dev.klamm.monitor.BrokerReport;
import dev.klamm.monitor.ClusterMonitor;
import dev.klamm.monitor.ClusterSnapshot;
import dev.klamm.monitor.PartitionSnapshot;
import dev.klamm.monitor.PartitionSnapshot.State;
import io.vertx.core.Future;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Partitions, with the position of every replica. */
record PartitionRoutes(ClusterMonitor monitor, ClusterClient client, WorkerPool workers) {
    private static final Map<String, Predicate<PartitionSnapshot>> FILTERS = new TreeMap<>(Map.of(
            "underReplicated", partition -> partition.is(State.UNDER_REPLICATED),
            "underMinIsr", partition -> partition.is(State.UNDER_MIN_ISR),
            "offline", partition -> partition.is(State.OFFLINE),
            "unhealthy", partition -> !partition.is(State.HEALTHY)));

    private static final Listing<Partition> PARTITIONS = new Listing<Partition>(
                    partition -> partition.topic() + "-" + partition.partition())
            .asGiven("partition")
            .by("state", Partition::state)
            .by("leader", Partition::leader)
            .by("records", Partition::records)
            .by("sizeBytes", Partition::sizeBytes);

    private record Replica(
            int brokerId,
            boolean leader,
            boolean inSync,
            boolean offline,
            boolean running,
            boolean stale,
            @Nullable Long reportedMs,
            @Nullable String endOffset,
            @Nullable Long behind,
            @Nullable Long sizeBytes) {}

    private record Partition(
            String topic,
            int partition,
            State state,
            @Nullable Integer leader,
            int leaderEpoch,
            @Nullable Integer minInSyncReplicas,
            @Nullable String startOffset,
            @Nullable String stableOffset,
            @Nullable String highWatermark,
            @Nullable String endOffset,
            @Nullable Long records,
            @Nullable Long unstable,
            @Nullable Long uncommitted,
            @Nullable Long sizeBytes,
            boolean stale,
            List<Replica> replicas) {}

    List<Route> routes() {
        return List.of(Route.get("/partitions", RouteAccess.FILTERED, this::list));
    }

    private Future<Page<Partition>> list(HttpCall call) {
        var pager = PARTITIONS.pager(call);
        call.caller().requireOnTopic(DESCRIBE, call.find("topic"));
        TopicInfo only = ifKnown(call.find("topic"), client::topic);
        Integer index = call.findInt("partition");
        Integer broker = call.findInt("broker");
        Predicate<PartitionSnapshot> inState = ifKnown(call.choice("state", FILTERS.keySet()), FILTERS::get);
        return monitor.snapshot()
                .compose(workers.then(snapshot -> pager.apply((only == null ? snapshot.topics() : Stream.of(only))
                                .filter(topic -> call.caller().seesTopic(topic.name()))
                                .flatMap(snapshot::partitions)
                                .filter(partition ->
                                        index == null || partition.info().index() == index)
                                .filter(partition -> broker == null
                                        || partition.info().replicas().contains(broker))
                                .filter(partition -> inState == null || inState.test(partition))
                                .map(PartitionRoutes::describe))
                        .withStale(snapshot.staleBrokers())));
    }

    private static Partition describe(PartitionSnapshot partition) {
        PartitionInfo info = partition.info();
        BrokerReport.Replica best = partition.best();
        long end =
                partition.replicas().mapToLong(BrokerReport.Replica::end).max().orElse(0);
        Long knownEnd = partition.isEndKnown() ? end : null;
        return new Partition(
                partition.topic(),
                info.index(),
                partition.state(),
                partition.is(State.OFFLINE) ? null : info.leader(),
                info.leaderEpoch(),
                partition.minInSync(),
                ifKnown(best, known -> Long.toString(known.start())),
                ifKnown(best, known -> Long.toString(known.stable())),
                ifKnown(best, known -> Long.toString(known.committed())),
                best == null ? null : Long.toString(end),
                partition.records(),
                ifKnown(best, known -> known.committed() - known.stable()),
                knownEnd == null ? null : ifKnown(best, known -> end - known.committed()),
                ifKnown(best, BrokerReport.Replica::bytes),
                partition.isStale(),
                info.replicas().stream()
                        .map(id -> describe(partition, id, knownEnd))
                        .toList());
    }

    private static Replica describe(PartitionSnapshot partition, int brokerId, @Nullable Long end) {
        BrokerReport.Replica replica = partition.replica(brokerId);
        ClusterSnapshot.Status status = partition.snapshot().status(brokerId);
        return new Replica(
                brokerId,
                partition.info().leader() == brokerId,
                partition.info().isr().contains(brokerId),
                status == ClusterSnapshot.Status.DOWN
                        || partition.info().offlineReplicas().contains(brokerId),
                partition.isRunning(brokerId),
                !partition.snapshot().reports().isFresh(brokerId),
                replica == null ? null : partition.snapshot().reports().timeMsOf(brokerId),
                ifKnown(replica, known -> Long.toString(known.end())),
                end == null ? null : ifKnown(replica, known -> end - known.end()),
                ifKnown(replica, BrokerReport.Replica::bytes));
    }
}
