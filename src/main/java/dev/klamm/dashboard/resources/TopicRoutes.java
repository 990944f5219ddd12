package dev.klamm.dashboard.resources;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.klamm.dashboard.Workers;
import dev.klamm.dashboard.http.Access;
import dev.klamm.dashboard.http.Call;
import dev.klamm.dashboard.http.Listing;
import dev.klamm.dashboard.http.Page;
import dev.klamm.dashboard.http.Route;
import dev.klamm.dashboard.http.Viewer;
import dev.klamm.dashboard.live.BrokerReport;
import dev.klamm.dashboard.live.GroupReport;
import dev.klamm.dashboard.live.Level;
import dev.klamm.dashboard.live.Observatory;
import dev.klamm.dashboard.live.Rates;
import dev.klamm.dashboard.live.Survey;
import dev.klamm.dashboard.wire.Brokers;
import dev.klamm.metadata.TopicInfo;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Topics, with their sizes, rates and readers. */
record TopicRoutes(Observatory monitor, Brokers brokers, Workers workers) {
    private static final int NAMED_GROUPS = 5;
    private static final Listing<Topic> TOPICS = new Listing<>(Topic::name)
            .by("name", Topic::name)
            .by("health", Topic::health)
            .by("partitions", Topic::partitions)
            .by("replicationFactor", Topic::replicationFactor)
            .by("records", Topic::records)
            .by("sizeBytes", Topic::sizeBytes)
            .by("remoteBytes", Topic::remoteBytes)
            .by("recordsInPerSecond", Topic::recordsInPerSecond)
            .by("bytesInPerSecond", Topic::bytesInPerSecond)
            .by("bytesOutPerSecond", Topic::bytesOutPerSecond)
            .by("groupCount", Topic::groupCount);

    private record Topic(
            String name,
            String id,
            boolean internal,
            int partitions,
            int replicationFactor,
            Level health,
            int underReplicated,
            int underMinIsr,
            int offline,
            @Nullable Long records,
            @Nullable Long sizeBytes,
            @Nullable Long remoteBytes,
            @Nullable Long backlogBytes,
            @Nullable Double recordsInPerSecond,
            @Nullable Double bytesInPerSecond,
            @Nullable Double bytesOutPerSecond,
            int groupCount,
            List<String> groups,
            boolean stale) {}

    List<Route> routes() {
        return List.of(
                Route.get("/topics", Access.FILTERED, this::list),
                Route.get("/topics/{topic}", Access.DESCRIBE_TOPIC, this::one));
    }

    private Future<Page<Topic>> list(Call call) {
        var pager = TOPICS.pager(call);
        boolean withInternal = call.flag("internal");
        return withReaders(
                call.viewer(),
                (picture, readers) -> pager.apply(picture.topics()
                                .filter(topic -> call.viewer().seesTopic(topic.name()))
                                .filter(topic -> withInternal || !TopicInfo.isInternal(topic.name()))
                                .map(topic -> describe(picture, topic, readers))
                                .toList())
                        .withStale(picture.staleBrokers()));
    }

    private Future<Topic> one(Call call) {
        TopicInfo topic = brokers.topic(call.text("topic"));
        return withReaders(call.viewer(), (picture, readers) -> describe(picture, topic, readers));
    }

    private <T> Future<T> withReaders(Viewer viewer, BiFunction<Picture, Map<String, List<String>>, T> view) {
        Future<Survey<GroupReport.All>> groups = monitor.groups();
        return Picture.take(monitor)
                .compose(picture -> groups.compose(workers.then(told -> {
                    Map<String, List<String>> readers = new HashMap<>();
                    for (KnownGroup group : GroupRoutes.visible(KnownGroup.allIn(told, picture.image()), viewer)
                            .toList()) {
                        group.report()
                                .topics()
                                .forEach(topic -> readers.computeIfAbsent(topic.name(), name -> new ArrayList<>())
                                        .add(group.report().id()));
                    }
                    return view.apply(picture, readers);
                })));
    }

    private static Topic describe(Picture picture, TopicInfo topic, Map<String, List<String>> readers) {
        List<PartitionFacts> partitions = picture.partitions(topic).toList();
        List<String> groups = readers.getOrDefault(topic.name(), List.of());
        Set<Integer> holders = partitions.stream()
                .flatMap(partition -> partition.info().replicas().stream())
                .collect(toSet());
        int underReplicated = PartitionFacts.count(partitions, PartitionFacts.State.UNDER_REPLICATED);
        int underMinIsr = PartitionFacts.count(partitions, PartitionFacts.State.UNDER_MIN_ISR);
        int offline = PartitionFacts.count(partitions, PartitionFacts.State.OFFLINE);
        Level unlessCritical = underReplicated > 0 ? Level.WARNING : Level.OK;
        Rates rates = holders.stream()
                .filter(picture.reports()::isFresh)
                .map(id -> requireNonNull(picture.reports().of(id)))
                .filter(report -> report.sample() != null)
                .map(report -> report.rates().getOrDefault(topic.name(), Rates.ZERO))
                .reduce(Rates::plus)
                .orElse(null);
        return new Topic(
                topic.name(),
                topic.id().toString(),
                TopicInfo.isInternal(topic.name()),
                partitions.size(),
                partitions.stream()
                        .mapToInt(partition -> partition.info().replicas().size())
                        .min()
                        .orElse(0),
                offline + underMinIsr > 0 ? Level.CRITICAL : unlessCritical,
                underReplicated,
                underMinIsr,
                offline,
                Picture.sum(partitions.stream(), PartitionFacts::records),
                Picture.sum(partitions.stream().flatMap(PartitionFacts::replicas), BrokerReport.Replica::bytes),
                Picture.sum(partitions.stream().flatMap(PartitionFacts::replicas), BrokerReport.Replica::remote),
                Picture.sum(partitions.stream().flatMap(PartitionFacts::replicas), BrokerReport.Replica::backlog),
                Picture.ifKnown(rates, Rates::recordsIn),
                Picture.ifKnown(rates, Rates::bytesIn),
                Picture.ifKnown(rates, Rates::bytesOut),
                groups.size(),
                groups.stream().limit(NAMED_GROUPS).toList(),
                !picture.reports().staleAmong(holders).isEmpty());
    }
}
