package dev.klamm.dashboard.resources;

import static java.util.Objects.requireNonNullElse;

import dev.klamm.dashboard.client.ClusterClient;
import dev.klamm.dashboard.client.PlacementClient;
import dev.klamm.dashboard.client.PlacementClient.StoredReplica;
import dev.klamm.http.HttpCall;
import dev.klamm.http.HttpError;
import dev.klamm.http.Listing;
import dev.klamm.http.Page;
import dev.klamm.http.Route;
import dev.klamm.http.RouteAccess;
import dev.klamm.loop.WorkerPool;
import dev.klamm.metadata.PartitionInfo;
import io.vertx.core.Future;
import java.util.Comparator;
import java.util.List;
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Elections, and the log directories in which a broker keeps its replicas. */
record PlacementRoutes(ClusterClient client, PlacementClient placement, WorkerPool workers) {
    private static final Listing<StoredReplica> REPLICAS = new Listing<StoredReplica>(
                    replica -> replica.topic() + "-" + replica.partition())
            .asGiven("partition")
            .by("directory", StoredReplica::directory)
            .by("sizeBytes", StoredReplica::sizeBytes);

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
                Route.post("/elections", RouteAccess.ALTER_PLACEMENT, this::elect),
                Route.get("/brokers/{broker}/replicas", RouteAccess.DESCRIBE_CLUSTER, this::replicas),
                Route.action("/brokers/{broker}/replicas/move", RouteAccess.ALTER_PLACEMENT, this::move));
    }

    private Future<Outcome> elect(HttpCall call) {
        Election election = call.body(Election.class);
        call.addAuditSubject(election.type() + " " + requireNonNullElse(election.topic(), "*"));
        if (election.type() == ElectionType.UNCLEAN) {
            HttpCall.requireConfirmation(election.confirm(), HttpCall.required("topic", election.topic()));
        }
        List<TopicPartition> chosen = election.topic() == null && election.partitions() == null
                ? client.image().topics().stream()
                        .flatMap(topic -> topic.partitions().keySet().stream()
                                .map(index -> new TopicPartition(topic.name(), index)))
                        .toList()
                : client.partitions(HttpCall.required("topic", election.topic()), election.partitions());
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

    private Future<Page<StoredReplica>> replicas(HttpCall call) {
        var pager = REPLICAS.pager(call);
        String directory = call.find("directory");
        return placement
                .replicasOn(BrokerRoutes.brokerOf(call, client.image()))
                .compose(workers.then(replicas -> pager.apply(replicas.stream()
                        .filter(replica -> call.caller().seesTopic(replica.topic()))
                        .filter(replica -> directory == null || directory.equals(replica.directory()))
                        .sorted(Comparator.comparing(StoredReplica::topic)
                                .thenComparingInt(StoredReplica::partition)))));
    }

    private Future<?> move(HttpCall call) {
        int brokerId = BrokerRoutes.brokerOf(call, client.image());
        DirectoryMove move = call.body(DirectoryMove.class);
        call.addAuditSubject("Partition:" + move.topic() + "-" + move.partition());
        PartitionInfo partition = client.topic(move.topic()).partitions().get(move.partition());
        var id = new TopicPartition(move.topic(), move.partition());
        if (partition == null || !partition.replicas().contains(brokerId)) {
            throw HttpError.notFound(
                    "Broker " + brokerId + " has no replica of " + id + ".", "Choose one of its replicas.");
        }
        return placement.moveToDirectory(brokerId, id, move.directory());
    }
}
