package dev.klamm.dashboard.resources;

import static dev.klamm.dashboard.resources.Picture.ifKnown;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;

import dev.klamm.dashboard.Workers;
import dev.klamm.dashboard.http.Access;
import dev.klamm.dashboard.http.Call;
import dev.klamm.dashboard.http.Listing;
import dev.klamm.dashboard.http.Page;
import dev.klamm.dashboard.http.Route;
import dev.klamm.dashboard.live.BrokerReport;
import dev.klamm.dashboard.live.Observatory;
import dev.klamm.dashboard.wire.Brokers;
import dev.klamm.metadata.PartitionInfo;
import dev.klamm.metadata.TopicInfo;
import io.vertx.core.Future;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Partitions, with the position of every replica. */
record PartitionRoutes(Observatory monitor, Brokers brokers, Workers workers) {
    private static final Map<String, Predicate<PartitionFacts>> FILTERS = new TreeMap<>(Map.of(
            "underReplicated", partition -> partition.is(PartitionFacts.State.UNDER_REPLICATED),
            "underMinIsr", partition -> partition.is(PartitionFacts.State.UNDER_MIN_ISR),
            "offline", partition -> partition.is(PartitionFacts.State.OFFLINE),
            "unhealthy", partition -> !partition.is(PartitionFacts.State.HEALTHY)));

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
            boolean stale,
            @Nullable String endOffset,
            @Nullable Long behind,
            @Nullable Long sizeBytes) {}

    private record Partition(
            String topic,
            int partition,
            PartitionFacts.State state,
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
        return List.of(Route.get("/partitions", Access.FILTERED, this::list));
    }

    private Future<Page<Partition>> list(Call call) {
        var pager = PARTITIONS.pager(call);
        call.viewer().requireOnTopic(DESCRIBE, call.find("topic"));
        TopicInfo only = ifKnown(call.find("topic"), brokers::topic);
        Integer broker = call.findInt("broker");
        Predicate<PartitionFacts> inState = ifKnown(call.choice("state", FILTERS.keySet()), FILTERS::get);
        return Picture.take(monitor)
                .compose(workers.then(picture -> pager.apply((only == null ? picture.topics() : Stream.of(only))
                                .filter(topic -> call.viewer().seesTopic(topic.name()))
                                .flatMap(picture::partitions)
                                .filter(partition -> broker == null
                                        || partition.info().replicas().contains(broker))
                                .filter(partition -> inState == null || inState.test(partition))
                                .map(PartitionRoutes::describe)
                                .toList())
                        .withStale(picture.staleBrokers())));
    }

    private static Partition describe(PartitionFacts facts) {
        PartitionInfo info = facts.info();
        BrokerReport.Replica best = facts.best();
        long end = facts.replicas().mapToLong(BrokerReport.Replica::end).max().orElse(0);
        return new Partition(
                facts.topic(),
                info.index(),
                facts.state(),
                facts.is(PartitionFacts.State.OFFLINE) ? null : info.leader(),
                info.leaderEpoch(),
                facts.minInSync(),
                ifKnown(best, known -> Long.toString(known.start())),
                ifKnown(best, known -> Long.toString(known.stable())),
                ifKnown(best, known -> Long.toString(known.committed())),
                best == null ? null : Long.toString(end),
                facts.records(),
                ifKnown(best, known -> known.committed() - known.stable()),
                ifKnown(best, known -> end - known.committed()),
                ifKnown(best, BrokerReport.Replica::bytes),
                facts.isStale(),
                info.replicas().stream().map(id -> describe(facts, id, end)).toList());
    }

    private static Replica describe(PartitionFacts facts, int brokerId, long end) {
        BrokerReport.Replica replica = facts.replica(brokerId);
        Picture.Status status = facts.picture().status(brokerId);
        return new Replica(
                brokerId,
                facts.info().leader() == brokerId,
                facts.info().isr().contains(brokerId),
                status == Picture.Status.DOWN || facts.info().offlineReplicas().contains(brokerId),
                !facts.picture().reports().isFresh(brokerId),
                ifKnown(replica, known -> Long.toString(known.end())),
                ifKnown(replica, known -> end - known.end()),
                ifKnown(replica, BrokerReport.Replica::bytes));
    }
}
