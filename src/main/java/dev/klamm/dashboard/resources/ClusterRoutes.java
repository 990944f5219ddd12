package dev.klamm.dashboard.resources;

import static java.util.stream.Collectors.joining;

import dev.klamm.dashboard.LocalBroker;
import dev.klamm.dashboard.Workers;
import dev.klamm.dashboard.http.Access;
import dev.klamm.dashboard.http.Call;
import dev.klamm.dashboard.http.Listing;
import dev.klamm.dashboard.http.Page;
import dev.klamm.dashboard.http.Route;
import dev.klamm.dashboard.http.Viewer;
import dev.klamm.dashboard.live.BrokerReport;
import dev.klamm.dashboard.live.Event;
import dev.klamm.dashboard.live.History;
import dev.klamm.dashboard.live.Observatory;
import dev.klamm.dashboard.live.Sample;
import dev.klamm.dashboard.wire.PartitionName;
import dev.klamm.metadata.ClusterImage;
import dev.klamm.metadata.TopicInfo;
import io.vertx.core.Future;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The overview: health, totals, charts and the timeline. */
record ClusterRoutes(LocalBroker local, Observatory monitor, Workers workers) {
    private static final Listing<Event> EVENTS = new Listing<>(event -> event.message() + "\n"
            + event.partitions().stream().map(PartitionName::topic).collect(joining("\n")));

    private record Controller(int brokerId, int epoch) {}

    private record BrokerCounts(int total, int up, int stale, int down) {}

    private record PartitionCounts(int total, int underReplicated, int underMinIsr, int offline) {}

    private record Cluster(
            String clusterId,
            String version,
            int brokerId,
            long nowMs,
            Health health,
            @Nullable Controller controller,
            BrokerCounts brokers,
            long topics,
            PartitionCounts partitions,
            @Nullable Long groups,
            @Nullable Long sizeBytes,
            @Nullable Double recordsInPerSecond,
            @Nullable Double bytesInPerSecond,
            @Nullable Double bytesOutPerSecond,
            @Nullable Double requestsPerSecond,
            @Nullable Long connections,
            List<Integer> staleBrokers) {}

    List<Route> routes() {
        return List.of(
                Route.get("/cluster", Access.DESCRIBE_CLUSTER, call -> cluster()),
                Route.get("/history", Access.DESCRIBE_CLUSTER, this::history),
                Route.get("/events", Access.DESCRIBE_CLUSTER, this::events));
    }

    private Future<Cluster> cluster() {
        return Picture.take(monitor).compose(workers.then(this::describe));
    }

    private Future<History.Chart> history(Call call) {
        long sinceMs = Objects.requireNonNullElse(call.findLong("sinceMs"), 0L);
        return Future.succeededFuture(
                monitor.history().chart(call.findInt("broker"), sinceMs, System.currentTimeMillis()));
    }

    private Future<Page<Event>> events(Call call) {
        var pager = EVENTS.pager(call);
        Integer broker = call.findInt("broker");
        return workers.run(() -> pager.apply(local.timeline().newestFirst().stream()
                .filter(event -> broker == null || broker.equals(event.brokerId()))
                .flatMap(event -> asSeen(event, call.viewer()))
                .toList()));
    }

    /** Only the sentence about a single partition names its topic. */
    private static Stream<Event> asSeen(Event event, Viewer viewer) {
        List<PartitionName> visible = event.partitions().stream()
                .filter(partition -> viewer.seesTopic(partition.topic()))
                .toList();
        return event.count() == 1 && visible.isEmpty() ? Stream.empty() : Stream.of(event.withPartitions(visible));
    }

    private Cluster describe(Picture picture) {
        ClusterImage image = picture.image();
        List<PartitionFacts> partitions =
                picture.topics().flatMap(picture::partitions).toList();
        List<Sample> samples = picture.freshReports()
                .map(BrokerReport::sample)
                .filter(Objects::nonNull)
                .toList();
        Set<Integer> ids = picture.brokerIds();
        List<Picture.Status> statuses = ids.stream().map(picture::status).toList();
        return new Cluster(
                local.identity().clusterId(),
                LocalBroker.version(),
                local.id(),
                System.currentTimeMillis(),
                Health.of(picture, partitions),
                image.broker(image.controllerId()) == null
                        ? null
                        : new Controller(image.controllerId(), image.controllerEpoch()),
                new BrokerCounts(
                        ids.size(),
                        Collections.frequency(statuses, Picture.Status.UP),
                        Collections.frequency(statuses, Picture.Status.STALE),
                        Collections.frequency(statuses, Picture.Status.DOWN)),
                image.topics().stream()
                        .filter(topic -> !TopicInfo.isInternal(topic.name()))
                        .count(),
                new PartitionCounts(
                        partitions.size(),
                        PartitionFacts.count(partitions, PartitionFacts.State.UNDER_REPLICATED),
                        PartitionFacts.count(partitions, PartitionFacts.State.UNDER_MIN_ISR),
                        PartitionFacts.count(partitions, PartitionFacts.State.OFFLINE)),
                Picture.sum(picture.freshReports(), BrokerReport::groupCount),
                Picture.sum(
                        ids.stream(), id -> Picture.ifKnown(picture.reports().of(id), BrokerReport::sizeBytes)),
                total(samples, sample -> sample.rates().recordsIn()),
                total(samples, sample -> sample.rates().bytesIn()),
                total(samples, sample -> sample.rates().bytesOut()),
                total(samples, Sample::requestsPerSecond),
                Picture.sum(picture.freshReports(), report -> (long) report.connections()),
                picture.staleBrokers());
    }

    private static @Nullable Double total(List<Sample> samples, ToDoubleFunction<Sample> rate) {
        return samples.isEmpty() ? null : samples.stream().mapToDouble(rate).sum();
    }
}
