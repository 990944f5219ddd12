package dev.klamm.dashboard.resources;

import static dev.klamm.monitor.ClusterSnapshot.ifKnown;
import static java.util.stream.Collectors.joining;

import dev.klamm.dashboard.client.ClusterClient;
import dev.klamm.http.HttpCall;
import dev.klamm.http.HttpError;
import dev.klamm.http.Listing;
import dev.klamm.http.Page;
import dev.klamm.http.Route;
import dev.klamm.http.RouteAccess;
import dev.klamm.loop.WorkerPool;
import dev.klamm.metadata.BrokerInfo;
import dev.klamm.metadata.ClusterImage;
import dev.klamm.metadata.Endpoint;
import dev.klamm.metadata.PartitionInfo;
import dev.klamm.monitor.BrokerReport;
import dev.klamm.monitor.BrokerReporter;
import dev.klamm.monitor.ClientRates;
import dev.klamm.monitor.ClusterMonitor;
import dev.klamm.monitor.ClusterSnapshot;
import dev.klamm.monitor.PollResult;
import dev.klamm.monitor.TrafficRates;
import dev.klamm.monitor.TrafficSample;
import io.vertx.core.Future;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.kafka.common.security.auth.SecurityProtocol;
import org.jspecify.annotations.Nullable;

/** Brokers and their connections. */
record BrokerRoutes(ClusterMonitor monitor, ClusterClient client, WorkerPool workers) {
    private static final Listing<Broker> BROKERS = new Listing<Broker>(
                    broker -> broker.id() + "\n" + Objects.toString(broker.rack(), "") + "\n"
                            + broker.endpoints().stream().map(Address::address).collect(joining("\n")))
            .by("id", Broker::id)
            .by("status", Broker::status)
            .by("rack", Broker::rack)
            .by("leaders", Broker::leaders)
            .by("replicas", Broker::replicas)
            .by("sizeBytes", Broker::sizeBytes)
            .by("connections", Broker::connections)
            .by("bytesInPerSecond", Broker::bytesInPerSecond)
            .by("bytesOutPerSecond", Broker::bytesOutPerSecond);

    private static final Listing<BrokerReporter.Client> CLIENTS = new Listing<BrokerReporter.Client>(
                    client -> client.clientId() + "\n" + Objects.toString(client.user(), "") + "\n" + client.address()
                            + "\n" + client.software())
            .by("clientId", client -> client.clientId() + "\n" + client.address())
            .by("user", BrokerReporter.Client::user)
            .by("address", BrokerReporter.Client::address)
            .by("software", BrokerReporter.Client::software)
            .by("receivedBytes", BrokerReporter.Client::receivedBytes)
            .by("sentBytes", BrokerReporter.Client::sentBytes)
            .by("sinceMs", BrokerReporter.Client::sinceMs);

    private static final Listing<ClientRates.Client> CLIENT_RATES = new Listing<ClientRates.Client>(
                    client -> client.clientId() + "\n" + client.user())
            .asGiven("traffic")
            .by("clientId", ClientRates.Client::clientId)
            .by("user", ClientRates.Client::user)
            .by("requestsPerSecond", ClientRates.Client::requestsPerSecond)
            .by("recordsInPerSecond", ClientRates.Client::recordsInPerSecond)
            .by("bytesInPerSecond", ClientRates.Client::bytesInPerSecond)
            .by("bytesOutPerSecond", ClientRates.Client::bytesOutPerSecond)
            .by("throttledFraction", ClientRates.Client::throttledFraction);

    private static final Comparator<ClientRates.Client> BUSIEST_FIRST = Comparator.<ClientRates.Client>comparingDouble(
                    client -> client.bytesInPerSecond() + client.bytesOutPerSecond())
            .reversed()
            .thenComparing(ClientRates.Client::clientId)
            .thenComparing(ClientRates.Client::user);

    private record Address(String listener, String address, String securityProtocol) {}

    private record Broker(
            int id,
            ClusterSnapshot.Status status,
            @Nullable Long lastHeardMs,
            boolean controller,
            @Nullable String rack,
            List<Address> endpoints,
            ClusterSnapshot.@Nullable Software software,
            @Nullable String version,
            @Nullable Long startedMs,
            long leaders,
            int replicas,
            long outOfSyncReplicas,
            @Nullable Long sizeBytes,
            List<BrokerReport.Disk> disks,
            @Nullable Integer connections,
            @Nullable Double recordsInPerSecond,
            @Nullable Double bytesInPerSecond,
            @Nullable Double bytesOutPerSecond,
            @Nullable Double requestsPerSecond,
            @Nullable Double produceP99Ms,
            @Nullable Long heapUsedBytes,
            @Nullable Long heapMaxBytes) {}

    List<Route> routes() {
        return List.of(
                Route.get("/brokers", RouteAccess.DESCRIBE_CLUSTER, this::list),
                Route.get("/brokers/{broker}", RouteAccess.DESCRIBE_CLUSTER, this::one),
                Route.get("/brokers/{broker}/clients", RouteAccess.DESCRIBE_CLIENTS, this::clients),
                Route.get("/brokers/{broker}/client-traffic", RouteAccess.DESCRIBE_CLIENTS, this::clientTraffic),
                Route.get("/brokers/{broker}/replication", RouteAccess.DESCRIBE_CLUSTER, this::replication));
    }

    /** The broker that the call's path names. It may be down. */
    static int brokerOf(HttpCall call, ClusterImage image) {
        int id = call.integer("broker");
        if (image.broker(id) == null && partitionsOn(image, id).findAny().isEmpty()) {
            throw HttpError.notFound(
                    "There is no broker " + id + ".", "A broker that is down is listed only while it holds replicas.");
        }
        return id;
    }

    private Future<Page<Broker>> list(HttpCall call) {
        var pager = BROKERS.pager(call);
        Map<Integer, Long> sampleTimes = monitor.lastSampleMs();
        return monitor.snapshot()
                .compose(workers.then(snapshot -> pager.apply(
                                snapshot.brokerIds().stream().map(id -> describe(snapshot, id, sampleTimes.get(id))))
                        .withStale(snapshot.staleBrokers())));
    }

    private Future<Broker> one(HttpCall call) {
        int id = brokerOf(call, client.image());
        Long sampleMs = monitor.lastSampleMs().get(id);
        return monitor.snapshot().compose(workers.then(snapshot -> describe(snapshot, id, sampleMs)));
    }

    private Future<Page<BrokerReporter.Client>> clients(HttpCall call) {
        var pager = CLIENTS.pager(call);
        int id = brokerOf(call, client.image());
        return monitor.clients(id)
                .recover(ClusterClient.asUnavailable(id))
                .compose(workers.then(response -> pager.apply(response.clients().stream())));
    }

    private Future<Page<ClientRates.Client>> clientTraffic(HttpCall call) {
        var pager = CLIENT_RATES.pager(call);
        int id = brokerOf(call, client.image());
        return monitor.clientRates(id)
                .recover(ClusterClient.asUnavailable(id))
                .compose(workers.then(
                        rates -> pager.apply(rates.clients().stream().sorted(BUSIEST_FIRST))));
    }

    private Future<BrokerReplication> replication(HttpCall call) {
        int id = brokerOf(call, client.image());
        return monitor.followers()
                .compose(workers.then(reports -> BrokerReplication.of(id, client.image(), reports, call.caller())));
    }

    private static Broker describe(ClusterSnapshot snapshot, int id, @Nullable Long sampleMs) {
        BrokerInfo info = snapshot.image().broker(id);
        BrokerReport report = snapshot.reports().of(id);
        TrafficSample sample = ifKnown(report, BrokerReport::sample);
        TrafficRates rates = ifKnown(sample, TrafficSample::rates);
        Long reportMs = ifKnown(snapshot.reports().answers().get(id), PollResult.TimedAnswer::timeMs);
        List<PartitionInfo> held = partitionsOn(snapshot.image(), id).toList();
        return new Broker(
                id,
                snapshot.status(id),
                Stream.concat(Stream.ofNullable(reportMs), Stream.ofNullable(sampleMs))
                        .max(Long::compare)
                        .orElse(null),
                info != null && snapshot.image().controllerId() == id,
                ifKnown(info, BrokerInfo::rack),
                info == null
                        ? List.of()
                        : info.endpoints().stream().map(BrokerRoutes::address).toList(),
                snapshot.software(id),
                snapshot.kafka().contains(id) ? null : ifKnown(report, BrokerReport::version),
                ifKnown(report, BrokerReport::startedMs),
                held.stream().filter(partition -> partition.leader() == id).count(),
                held.size(),
                held.stream().filter(partition -> !partition.isr().contains(id)).count(),
                ifKnown(report, BrokerReport::sizeBytes),
                report == null ? List.of() : report.disks(),
                ifKnown(report, BrokerReport::connections),
                ifKnown(rates, TrafficRates::recordsIn),
                ifKnown(rates, TrafficRates::bytesIn),
                ifKnown(rates, TrafficRates::bytesOut),
                ifKnown(sample, TrafficSample::requestsPerSecond),
                ifKnown(sample, TrafficSample::produceP99Ms),
                ifKnown(report, BrokerReport::heapUsedBytes),
                ifKnown(report, BrokerReport::heapMaxBytes));
    }

    private static Address address(Endpoint endpoint) {
        return new Address(
                endpoint.listener(),
                endpoint.address(),
                SecurityProtocol.forId(endpoint.securityProtocol()).name());
    }

    static Stream<PartitionInfo> partitionsOn(ClusterImage image, int id) {
        return image.topics().stream()
                .flatMap(topic -> topic.partitions().values().stream())
                .filter(partition -> partition.replicas().contains(id));
    }
}
