package dev.klamm.dashboard.live;

import static java.util.stream.Collectors.toSet;

import dev.klamm.dashboard.LocalBroker;
import dev.klamm.dashboard.Workers;
import dev.klamm.dashboard.wire.KafkaErrors;
import dev.klamm.dashboard.wire.Offsets;
import dev.klamm.group.GroupActivity;
import dev.klamm.group.GroupSnapshot;
import dev.klamm.group.GroupState;
import dev.klamm.metadata.ClusterImage;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.TopicPartition;

/**
 * Follows the lag of the groups that this broker coordinates. With none, it asks nobody anything. Its maps are shared
 * with the workers, which do the sums.
 */
final class GroupWatch {
    /** Each takes 3 KB. Further groups have a lag, but no history and no trend. */
    private static final int MAX_HISTORIES = 10_000;

    private static final int MAX_ACTIVE_PER_SAMPLE = 10_000;
    private static final int MAX_IDLE_PER_SAMPLE = 1_000;

    private static final LagSeries NO_HISTORY = new LagSeries();

    private final Context context;
    private final LocalBroker local;
    private final Workers workers;
    private final Offsets offsets;
    private final Map<TopicPartition, Offsets.Range> lastRanges = new ConcurrentHashMap<>();
    private final Map<String, LagSeries> histories = new HashMap<>();
    private final GroupRotation rotation = new GroupRotation(MAX_ACTIVE_PER_SAMPLE, MAX_IDLE_PER_SAMPLE);
    private volatile List<GroupRotation.Figures> sampled = List.of();
    private Future<?> sampling = Future.succeededFuture();

    GroupWatch(Context context, LocalBroker local, Workers workers, Offsets offsets) {
        this.context = context;
        this.local = local;
        this.workers = workers;
        this.offsets = offsets;
    }

    /** Every group, as it was last measured. Any thread may call this. */
    List<GroupRotation.Figures> sampled() {
        return sampled;
    }

    void sample(long timeMs) {
        if (sampling.isComplete()) {
            sampling = here(local.groups().activity())
                    .compose(groups -> groups.value().isEmpty() && sampled.isEmpty()
                            ? Future.succeededFuture()
                            : sample(groups.value(), timeMs));
        }
    }

    private Future<List<GroupRotation.Figures>> sample(List<GroupActivity> groups, long timeMs) {
        return workers.run(() -> rotation.choose(groups))
                .compose(chosen -> here(local.groups().snapshots(chosen)))
                .compose(snapshots -> measure(snapshots.value()))
                .compose(workers.then(lags -> sampled = remember(lags, timeMs)));
    }

    Future<GroupReport.All> all() {
        return snapshots()
                .compose(this::measure)
                .compose(workers.then(lags ->
                        new GroupReport.All(lags.stream().map(this::report).toList())));
    }

    Future<GroupReport.Found> one(String id) {
        var description = here(local.groups().describe(id));
        var committed = here(local.groups().offsets(id, null));
        return Future.all(description, committed).compose(both -> {
            KafkaErrors.check(description.result().error().code());
            KafkaErrors.check(committed.result().error().code());
            if (description.result().value().state() == GroupState.DEAD) {
                return Future.succeededFuture(new GroupReport.Found(null));
            }
            return measure(List.of(new GroupSnapshot(
                            description.result().value(), committed.result().value())))
                    .compose(workers.then(lags -> new GroupReport.Found(detail(lags.get(0)))));
        });
    }

    private Future<List<GroupSnapshot>> snapshots() {
        return here(local.groups().snapshotAll()).map(answer -> answer.value());
    }

    private Future<List<GroupLag>> measure(List<GroupSnapshot> groups) {
        return workers.run(() -> partitionsOf(groups))
                .compose(wanted -> offsets.ranges(wanted).compose(workers.then(fresh -> {
                    lastRanges.putAll(fresh);
                    Map<TopicPartition, GroupLag.Known> ranges = new HashMap<>();
                    for (TopicPartition partition : wanted) {
                        Offsets.Range range = fresh.getOrDefault(partition, lastRanges.get(partition));
                        if (range != null) {
                            ranges.put(partition, new GroupLag.Known(range, fresh.containsKey(partition)));
                        }
                    }
                    return groups.stream()
                            .map(group -> new GroupLag(group, ranges))
                            .toList();
                })));
    }

    private synchronized List<GroupRotation.Figures> remember(List<GroupLag> lags, long timeMs) {
        ClusterImage image = local.image();
        lastRanges.keySet().removeIf(partition -> image.partition(partition.topic(), partition.partition()) == null);
        histories.keySet().removeIf(id -> !rotation.deservesHistory(id));
        for (GroupLag group : lags) {
            LagSeries.Point point = rotation.deservesHistory(group.id()) ? group.point(timeMs) : null;
            if (point != null && (histories.size() < MAX_HISTORIES || histories.containsKey(group.id()))) {
                histories.computeIfAbsent(group.id(), id -> new LagSeries()).add(point);
            }
            GroupReport report = report(group);
            rotation.onMeasured(new GroupRotation.Figures(report.id(), report.members(), List.copyOf(report.topics())));
        }
        return rotation.figures();
    }

    private synchronized GroupReport report(GroupLag group) {
        LagSeries.Point now = group.point(System.currentTimeMillis());
        return group.report(
                now == null
                        ? new LagSeries.Outlook(LagSeries.Trend.UNKNOWN, null, null)
                        : histories.getOrDefault(group.id(), NO_HISTORY).outlook(now));
    }

    private synchronized GroupReport.Detail detail(GroupLag group) {
        return new GroupReport.Detail(
                report(group),
                group.members(),
                group.positions(),
                histories.getOrDefault(group.id(), NO_HISTORY).chart());
    }

    private static Set<TopicPartition> partitionsOf(List<GroupSnapshot> groups) {
        return groups.stream().flatMap(GroupLag::partitionsOf).collect(toSet());
    }

    private <T> Future<T> here(Future<T> elsewhere) {
        return Future.fromCompletionStage(elsewhere.toCompletionStage(), context);
    }
}
