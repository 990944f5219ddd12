package dev.klamm.dashboard.resources;

import static dev.klamm.dashboard.resources.Picture.ifKnown;
import static java.util.stream.Collectors.joining;

import dev.klamm.dashboard.Workers;
import dev.klamm.dashboard.http.Access;
import dev.klamm.dashboard.http.Call;
import dev.klamm.dashboard.http.Listing;
import dev.klamm.dashboard.http.Page;
import dev.klamm.dashboard.http.Refusal;
import dev.klamm.dashboard.http.Route;
import dev.klamm.dashboard.live.BrokerReport;
import dev.klamm.dashboard.live.Observatory;
import dev.klamm.dashboard.live.Rates;
import dev.klamm.dashboard.live.Reporter;
import dev.klamm.dashboard.live.Sample;
import dev.klamm.dashboard.live.Survey;
import dev.klamm.dashboard.wire.Brokers;
import dev.klamm.metadata.BrokerInfo;
import dev.klamm.metadata.ClusterImage;
import dev.klamm.metadata.Endpoint;
import dev.klamm.metadata.PartitionInfo;
import io.vertx.core.Future;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.kafka.common.security.auth.SecurityProtocol;
import org.jspecify.annotations.Nullable;

/** Brokers and their connections. */
record BrokerRoutes(Observatory monitor, Brokers brokers, Workers workers) {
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

    private static final Listing<Reporter.Client> CLIENTS = new Listing<Reporter.Client>(
                    client -> client.clientId() + "\n" + client.address() + "\n" + client.software())
            .by("clientId", client -> client.clientId() + "\n" + client.address())
            .by("address", Reporter.Client::address)
            .by("software", Reporter.Client::software)
            .by("receivedBytes", Reporter.Client::receivedBytes)
            .by("sentBytes", Reporter.Client::sentBytes)
            .by("sinceMs", Reporter.Client::sinceMs);

    private record Address(String listener, String address, String securityProtocol) {}

    private record Broker(
            int id,
            Picture.Status status,
            @Nullable Long lastHeardMs,
            boolean controller,
            @Nullable String rack,
            List<Address> endpoints,
            Picture.@Nullable Software software,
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
                Route.get("/brokers", Access.DESCRIBE_CLUSTER, this::list),
                Route.get("/brokers/{broker}", Access.DESCRIBE_CLUSTER, this::one),
                Route.get("/brokers/{broker}/clients", Access.DESCRIBE_CLIENTS, this::clients));
    }

    /** The broker that the call's path names. It may be down. */
    static int brokerOf(Call call, ClusterImage image) {
        int id = call.integer("broker");
        if (image.broker(id) == null && partitionsOn(image, id).findAny().isEmpty()) {
            throw Refusal.notFound(
                    "There is no broker " + id + ".", "A broker that is down is listed only while it holds replicas.");
        }
        return id;
    }

    private Future<Page<Broker>> list(Call call) {
        var pager = BROKERS.pager(call);
        Map<Integer, Long> pulses = monitor.lastPulseMs();
        return Picture.take(monitor)
                .compose(workers.then(picture -> pager.apply(picture.brokerIds().stream()
                                .map(id -> describe(picture, id, pulses.get(id)))
                                .toList())
                        .withStale(picture.staleBrokers())));
    }

    private Future<Broker> one(Call call) {
        int id = brokerOf(call, brokers.image());
        Long pulseMs = monitor.lastPulseMs().get(id);
        return Picture.take(monitor).compose(workers.then(picture -> describe(picture, id, pulseMs)));
    }

    private Future<Page<Reporter.Client>> clients(Call call) {
        var pager = CLIENTS.pager(call);
        int id = brokerOf(call, brokers.image());
        return monitor.clients(id)
                .recover(Brokers.asUnavailable(id))
                .compose(workers.then(told -> pager.apply(told.clients())));
    }

    private static Broker describe(Picture picture, int id, @Nullable Long pulseMs) {
        BrokerInfo info = picture.image().broker(id);
        BrokerReport report = picture.reports().of(id);
        Sample sample = ifKnown(report, BrokerReport::sample);
        Rates rates = ifKnown(sample, Sample::rates);
        Long reportMs = ifKnown(picture.reports().answers().get(id), Survey.Heard::timeMs);
        List<PartitionInfo> held = partitionsOn(picture.image(), id).toList();
        return new Broker(
                id,
                picture.status(id),
                Stream.concat(Stream.ofNullable(reportMs), Stream.ofNullable(pulseMs))
                        .max(Long::compare)
                        .orElse(null),
                info != null && picture.image().controllerId() == id,
                ifKnown(info, BrokerInfo::rack),
                info == null
                        ? List.of()
                        : info.endpoints().stream().map(BrokerRoutes::address).toList(),
                picture.software(id),
                picture.kafka().contains(id) ? null : ifKnown(report, BrokerReport::version),
                ifKnown(report, BrokerReport::startedMs),
                held.stream().filter(partition -> partition.leader() == id).count(),
                held.size(),
                held.stream().filter(partition -> !partition.isr().contains(id)).count(),
                ifKnown(report, BrokerReport::sizeBytes),
                report == null ? List.of() : report.disks(),
                ifKnown(report, BrokerReport::connections),
                ifKnown(rates, Rates::recordsIn),
                ifKnown(rates, Rates::bytesIn),
                ifKnown(rates, Rates::bytesOut),
                ifKnown(sample, Sample::requestsPerSecond),
                ifKnown(sample, Sample::produceP99Ms),
                ifKnown(report, BrokerReport::heapUsedBytes),
                ifKnown(report, BrokerReport::heapMaxBytes));
    }

    private static Address address(Endpoint endpoint) {
        return new Address(
                endpoint.listener(),
                endpoint.address(),
                SecurityProtocol.forId(endpoint.securityProtocol()).name());
    }

    private static Stream<PartitionInfo> partitionsOn(ClusterImage image, int id) {
        return image.topics().stream()
                .flatMap(topic -> topic.partitions().values().stream())
                .filter(partition -> partition.replicas().contains(id));
    }
}
