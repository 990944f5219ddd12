package dev.klamm.dashboard.resources;

import static java.util.Objects.requireNonNullElse;

import dev.klamm.dashboard.Workers;
import dev.klamm.dashboard.http.Access;
import dev.klamm.dashboard.http.Call;
import dev.klamm.dashboard.http.Listing;
import dev.klamm.dashboard.http.Page;
import dev.klamm.dashboard.http.Refusal;
import dev.klamm.dashboard.http.Route;
import dev.klamm.dashboard.wire.Brokers;
import dev.klamm.dashboard.wire.Placement;
import dev.klamm.metadata.PartitionInfo;
import io.vertx.core.Future;
import java.util.Comparator;
import java.util.List;
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Elections, and the log directories in which a broker keeps its replicas. */
record PlacementRoutes(Brokers brokers, Placement placement, Workers workers) {
    private static final Listing<Placement.StoredReplica> REPLICAS = new Listing<Placement.StoredReplica>(
                    replica -> replica.topic() + "-" + replica.partition())
            .asGiven("partition")
            .by("directory", Placement.StoredReplica::directory)
            .by("sizeBytes", Placement.StoredReplica::sizeBytes);

    private record Election(
            ElectionType type,
            @Nullable String topic,
            @Nullable List<Integer> partitions,
            @Nullable String confirm) {}

    private record Failure(String topic, int partition, String cause) {}

    private record Outcome(int changed, int unchanged, List<Failure> failures) {}

    private record DirectoryMove(String topic, int partition, String directory) {}

    List<Route> routes() {
        return List.of(
                Route.post("/elections", Access.ALTER_PLACEMENT, this::elect),
                Route.get("/brokers/{broker}/replicas", Access.DESCRIBE_CLUSTER, this::replicas),
                Route.post("/brokers/{broker}/replicas/move", Access.ALTER_PLACEMENT, this::move)
                        .withoutAnswer());
    }

    private Future<Outcome> elect(Call call) {
        Election election = call.body(Election.class);
        call.concerns(election.type() + " " + requireNonNullElse(election.topic(), "*"));
        if (election.type() == ElectionType.UNCLEAN) {
            Call.requireConfirmation(election.confirm(), Call.required("topic", election.topic()));
        }
        List<TopicPartition> chosen = election.topic() == null && election.partitions() == null
                ? brokers.image().topics().stream()
                        .flatMap(topic -> topic.partitions().keySet().stream()
                                .map(index -> new TopicPartition(topic.name(), index)))
                        .toList()
                : brokers.partitions(Call.required("topic", election.topic()), election.partitions());
        return placement
                .elect(election.type(), chosen)
                .map(elected -> new Outcome(
                        elected.count(),
                        chosen.size() - elected.count() - elected.refused().size(),
                        elected.refused().stream()
                                .map(refused -> new Failure(
                                        refused.partition().topic(),
                                        refused.partition().partition(),
                                        refused.cause()))
                                .toList()));
    }

    private Future<Page<Placement.StoredReplica>> replicas(Call call) {
        var pager = REPLICAS.pager(call);
        String directory = call.find("directory");
        return placement
                .replicasOn(BrokerRoutes.brokerOf(call, brokers.image()))
                .compose(workers.then(replicas -> pager.apply(replicas.stream()
                        .filter(replica -> call.viewer().seesTopic(replica.topic()))
                        .filter(replica -> directory == null || directory.equals(replica.directory()))
                        .sorted(Comparator.comparing(Placement.StoredReplica::topic)
                                .thenComparingInt(Placement.StoredReplica::partition))
                        .toList())));
    }

    private Future<?> move(Call call) {
        int brokerId = BrokerRoutes.brokerOf(call, brokers.image());
        DirectoryMove move = call.body(DirectoryMove.class);
        call.concerns("Partition:" + move.topic() + "-" + move.partition());
        PartitionInfo partition = brokers.topic(move.topic()).partitions().get(move.partition());
        var id = new TopicPartition(move.topic(), move.partition());
        if (partition == null || !partition.replicas().contains(brokerId)) {
            throw Refusal.notFound(
                    "Broker " + brokerId + " has no replica of " + id + ".", "Choose one of its replicas.");
        }
        return placement.moveToDirectory(brokerId, id, move.directory());
    }
}
