package dev.klamm.dashboard.resources;

import static java.util.stream.Collectors.toSet;
import static org.apache.kafka.common.resource.ResourceType.GROUP;

import dev.klamm.dashboard.client.ClusterClient;
import dev.klamm.dashboard.client.KafkaErrors;
import dev.klamm.group.common.GroupState;
import dev.klamm.http.HttpCall;
import dev.klamm.http.HttpCaller;
import dev.klamm.http.Listing;
import dev.klamm.http.Page;
import dev.klamm.http.Route;
import dev.klamm.http.RouteAccess;
import dev.klamm.loop.WorkerPool;
import dev.klamm.metadata.ClusterImage;
import dev.klamm.metadata.InternalTopic;
import dev.klamm.metadata.PartitionInfo;
import dev.klamm.monitor.ClusterMonitor;
import dev.klamm.monitor.GroupReport;
import dev.klamm.monitor.KnownGroup;
import dev.klamm.monitor.LagSeries;
import dev.klamm.monitor.ShareFigures;
import dev.klamm.ops.OffsetProblems;
import dev.klamm.protocol.Apis;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.common.message.DeleteGroupsRequestData;
import org.jspecify.annotations.Nullable;

/** Groups, their members and their lag. */
record GroupRoutes(ClusterMonitor monitor, ClusterClient client, WorkerPool workers) {
    private static final int DELETE_VERSION = 2;
    private static final int NAMED_TOPICS = 5;
    private static final List<String> STATES =
            Arrays.stream(GroupState.values()).map(GroupState::wireName).toList();

    private static final Listing<Group> GROUPS = new Listing<>(Group::id)
            .by("id", Group::id)
            .by("state", Group::state)
            .by("members", Group::members)
            .by("lag", Group::lag)
            .by("catchUpSeconds", Group::catchUpSeconds)
            .by("consumedPerSecond", Group::consumedPerSecond)
            .by("coordinator", Group::coordinator);

    private static final Listing<GroupReport.Member> MEMBERS = new Listing<GroupReport.Member>(
                    member -> member.clientId() + "\n" + member.id() + "\n" + member.host())
            .by("clientId", GroupReport.Member::clientId)
            .by("id", GroupReport.Member::id)
            .by("host", GroupReport.Member::host)
            .by("lag", GroupReport.Member::lag);

    private static final Listing<GroupReport.Position> POSITIONS = new Listing<GroupReport.Position>(position ->
                    position.topic() + "-" + position.partition() + "\n" + Objects.toString(position.clientId(), ""))
            .asGiven("partition")
            .by("lag", GroupReport.Position::lag)
            .by("committedMs", GroupReport.Position::committedMs)
            .by("clientId", GroupReport.Position::clientId);

    private record Group(
            String id,
            String state,
            String type,
            String protocolType,
            String protocol,
            int coordinator,
            int members,
            int topicCount,
            List<String> topics,
            int partitions,
            @Nullable Long lag,
            OffsetProblems problems,
            LagSeries.Trend trend,
            @Nullable Double catchUpSeconds,
            @Nullable Double consumedPerSecond,
            boolean stale,
            @Nullable ShareFigures share) {}

    private record LagHistory(long stepMs, List<Long> timeMs, List<@Nullable Long> lag) {}

    List<Route> routes() {
        return List.of(
                Route.get("/groups", RouteAccess.FILTERED, this::list),
                Route.get("/group", RouteAccess.DESCRIBE_GROUP, this::one),
                Route.get(
                        "/group/members",
                        RouteAccess.DESCRIBE_GROUP,
                        call -> view(call, MEMBERS.pager(call).compose(detail -> detail.members().stream()))),
                Route.get(
                        "/group/partitions",
                        RouteAccess.DESCRIBE_GROUP,
                        call -> view(call, POSITIONS.pager(call).compose(detail -> detail.positions().stream()))),
                Route.get(
                        "/group/history",
                        RouteAccess.DESCRIBE_GROUP,
                        call -> view(call, detail -> history(detail.history()))),
                Route.get(
                        "/group/transactions",
                        RouteAccess.DESCRIBE_GROUP,
                        new GroupTransactions(monitor, client)::list),
                Route.delete("/group", RouteAccess.DELETE_GROUP, this::delete));
    }

    private Future<Page<Group>> list(HttpCall call) {
        var pager = GROUPS.pager(call);
        String topic = call.find("topic");
        String state = call.choice("state", STATES);
        ClusterImage image = client.image();
        return monitor.groups()
                .compose(workers.then(pollResult -> pager.apply(visible(
                                        KnownGroup.allIn(pollResult, image), call.caller())
                                .filter(group -> state == null
                                        || state.equals(group.report().state()))
                                .flatMap(group -> topic == null
                                        ? Stream.of(describe(group))
                                        : group.report().topics().stream()
                                                .filter(read -> read.name().equals(topic))
                                                .map(read -> describe(group, read.lag(), List.of(read)))))
                        .withStale(pollResult.staleAmong(coordinators(image, InternalTopic.CONSUMER_OFFSETS)))));
    }

    private Future<Group> one(HttpCall call) {
        int coordinator = client.coordinator(call.text("id"));
        return view(call, detail -> describe(new KnownGroup(detail.group(), coordinator, true)));
    }

    private <T> Future<T> view(HttpCall call, Function<GroupReport.Detail, T> view) {
        return detail(monitor, client, call.text("id"))
                .compose(workers.then(detail -> view.apply(detail.withTopics(call.caller()::seesTopic))));
    }

    private Future<?> delete(HttpCall call) {
        String id = call.text("id");
        HttpCall.requireConfirmation(call.find("confirm"), id);
        var request = new DeleteGroupsRequestData().setGroupsNames(List.of(id));
        return client.sendChange(client.coordinator(id), Apis.DELETE_GROUPS, DELETE_VERSION, request)
                .map(response -> {
                    response.results().forEach(result -> KafkaErrors.check(result.errorCode()));
                    return response;
                });
    }

    static Future<GroupReport.Detail> detail(ClusterMonitor monitor, ClusterClient client, String id) {
        int coordinator = client.coordinator(id);
        return monitor.group(coordinator, id)
                .recover(ClusterClient.asUnavailable(coordinator))
                .map(found -> Optional.ofNullable(found.detail()).orElseThrow(() -> ClusterClient.noSuchGroup(id)));
    }

    /** The groups that the caller may describe, each without the topics that the caller may not. */
    static Stream<KnownGroup> visible(Collection<KnownGroup> groups, HttpCaller caller) {
        return groups.stream()
                .filter(group -> caller.sees(GROUP, group.report().id()))
                .map(group -> new KnownGroup(
                        group.report().withTopics(caller::seesTopic), group.coordinator(), group.fresh()));
    }

    /** The brokers that lead partitions of {@code stateTopic}. For a leaderless partition, all its replicas count. */
    static Set<Integer> coordinators(ClusterImage image, String stateTopic) {
        return Stream.ofNullable(image.topic(stateTopic))
                .flatMap(topic -> topic.partitions().values().stream())
                .flatMap(partition -> partition.leader() == PartitionInfo.NO_LEADER
                        ? partition.replicas().stream()
                        : Stream.of(partition.leader()))
                .collect(toSet());
    }

    private static Group describe(KnownGroup known) {
        return describe(known, known.report().lag(), known.report().topics());
    }

    /** The problems and a share group's figures are those of the {@code counted} topics. */
    private static Group describe(KnownGroup known, @Nullable Long lag, List<GroupReport.TopicLag> counted) {
        OffsetProblems problems = counted.stream()
                .map(GroupReport.TopicLag::problemsOrNone)
                .reduce(OffsetProblems.NONE, OffsetProblems::plus);
        List<ShareFigures> shares = counted.stream()
                .flatMap(topic -> Stream.ofNullable(topic.share()))
                .toList();
        GroupReport group = known.report();
        return new Group(
                group.id(),
                group.state(),
                group.type(),
                group.protocolType(),
                group.protocol(),
                known.coordinator(),
                group.members(),
                group.topics().size(),
                group.topics().stream()
                        .limit(NAMED_TOPICS)
                        .map(GroupReport.TopicLag::name)
                        .toList(),
                group.partitions(),
                lag,
                problems,
                group.outlook().trend(),
                group.outlook().catchUpSeconds(),
                group.outlook().consumedPerSecond(),
                group.stale() || !known.fresh(),
                group.isShareGroup() ? ShareFigures.sum(shares) : null);
    }

    private static LagHistory history(LagSeries.Chart chart) {
        List<Long> times = new ArrayList<>();
        List<@Nullable Long> lags = new ArrayList<>();
        for (Long lag : chart.lag()) {
            times.add(chart.firstMs() + times.size() * chart.stepMs());
            lags.add(lag < 0 ? null : lag);
        }
        return new LagHistory(chart.stepMs(), times, lags);
    }
}
