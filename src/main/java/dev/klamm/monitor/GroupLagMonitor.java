package dev.klamm.monitor;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.klamm.group.GroupActivity;
import dev.klamm.group.GroupSnapshot;
import dev.klamm.group.common.GroupState;
import dev.klamm.loop.WorkerPool;
import dev.klamm.metadata.ClusterImage;
import dev.klamm.monitor.GroupLag.KnownRange;
import dev.klamm.ops.OffsetRange;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Tracks the lag of the groups that this broker coordinates. With no groups, it sends no requests. The lag is computed
 * on workers, which share its maps.
 */
final class GroupLagMonitor {
    /** A group's history takes 3 KB, and all together at most 1/30 of the heap. Further groups get no history. */
    private static final long MAX_HISTORIES =
            Math.min(10_000, Runtime.getRuntime().maxMemory() / (30 * 3 * 1024));

    /** A snapshot takes more heap than its group, so only this many groups are copied at a time. */
    private static final int GROUPS_PER_SLICE = 1_000;

    /** About how many groups one bus message reports. */
    private static final int GROUPS_PER_PART = 4_000;

    private static final int MAX_ACTIVE_PER_SAMPLE = 10_000;
    private static final int MAX_IDLE_PER_SAMPLE = 1_000;

    private static final LagSeries NO_HISTORY = new LagSeries();

    private final Context context;
    private final LocalBroker local;
    private final WorkerPool workers;
    private final ClusterMonitor.RangeLookup leaders;
    private final Map<TopicPartition, OffsetRange> lastRanges = new ConcurrentHashMap<>();
    private final Map<String, LagSeries> histories = new HashMap<>();
    private final GroupRotation rotation = new GroupRotation(MAX_ACTIVE_PER_SAMPLE, MAX_IDLE_PER_SAMPLE);
    private Future<?> sampling = Future.succeededFuture();

    GroupLagMonitor(Context context, LocalBroker local, WorkerPool workers, ClusterMonitor.RangeLookup leaders) {
        this.context = context;
        this.local = local;
        this.workers = workers;
        this.leaders = leaders;
    }

    /** Visits every group, as it was last measured. Any thread but an event loop may call this. */
    synchronized void forEachSampled(Consumer<GroupRotation.Figures> action) {
        rotation.forEach(action);
    }

    void sample(long timeMs) {
        if (sampling.isComplete()) {
            sampling = onContext(local.groups().takeChanges())
                    .compose(workers.then(this::chooseGroupsToMeasure))
                    .compose(chosen -> measureInSlices(chosen, group -> recordMeasurement(group, timeMs)));
        }
    }

    Future<GroupReport.Part> part(GroupReport.WhichPart which) {
        return onContext(local.groups().ids()).compose(all -> {
            int parts = requireNonNullElse(which.parts(), 1 + all.value().size() / GROUPS_PER_PART);
            int part = requireNonNullElse(which.part(), 0);
            List<GroupReport> reports = new ArrayList<>();
            return workers.run(() -> all.value().stream()
                            .filter(id -> partOf(id, parts) == part)
                            .toList())
                    .compose(ids -> measureInSlices(ids, group -> reports.add(report(group))))
                    .map(done -> new GroupReport.Part(reports, parts));
        });
    }

    /** Mixes the hash first: groups are assigned to coordinators by hash, so the plain one would fill few parts. */
    private static int partOf(String groupId, int parts) {
        return Math.floorMod(Integer.reverse(groupId.hashCode() * 0x9E3779B9), parts);
    }

    Future<GroupReport.Found> one(GroupReport.Id asked) {
        var description = onContext(local.groups().describe(asked.id()));
        var committed = onContext(local.groups().offsets(asked.id(), null));
        return Future.all(description, committed).compose(both -> {
            description.result().error().maybeThrow();
            committed.result().error().maybeThrow();
            if (description.result().value().state() == GroupState.DEAD) {
                return Future.succeededFuture(new GroupReport.Found(null));
            }
            var group = new GroupSnapshot(
                    description.result().value(), committed.result().value());
            return measure(List.of(group), new HashMap<>())
                    .compose(workers.then(lags -> new GroupReport.Found(detail(lags.get(0)))));
        });
    }

    /** The action runs on a worker, for one group at a time. */
    private Future<?> measureInSlices(List<String> ids, Consumer<GroupLag> action) {
        Promise<Void> done = Promise.promise();
        measureRest(ids, new HashMap<>(), action, done);
        return done.future();
    }

    /** Completes a promise instead of chaining futures, which would take a stack as deep as there are slices. */
    private void measureRest(
            List<String> ids,
            Map<TopicPartition, @Nullable KnownRange> ranges,
            Consumer<GroupLag> action,
            Promise<Void> done) {
        if (ids.isEmpty()) {
            done.complete();
            return;
        }
        List<String> slice = ids.subList(0, Math.min(ids.size(), GROUPS_PER_SLICE));
        onContext(local.groups().snapshots(slice))
                .compose(snapshots -> measure(snapshots, ranges))
                .compose(workers.then(lags -> {
                    lags.forEach(action);
                    return ids.subList(slice.size(), ids.size());
                }))
                .onComplete(rest -> measureRest(rest, ranges, action, done), done::fail);
    }

    /** Fetches only the ranges that {@code ranges} lacks, and adds them to it. A null value is an unknown range. */
    private Future<List<GroupLag>> measure(
            List<GroupSnapshot> groups, Map<TopicPartition, @Nullable KnownRange> ranges) {
        return workers.run(() -> groups.stream()
                        .flatMap(GroupLag::partitionsOf)
                        .filter(partition -> !ranges.containsKey(partition))
                        .collect(toSet()))
                .compose(wanted -> leaders.ranges(wanted).compose(workers.then(fresh -> {
                    lastRanges.putAll(fresh);
                    for (TopicPartition partition : wanted) {
                        OffsetRange range = fresh.getOrDefault(partition, lastRanges.get(partition));
                        boolean isFresh = fresh.containsKey(partition);
                        ranges.put(partition, range == null ? null : new KnownRange(range, isFresh));
                    }
                    return groups.stream()
                            .map(group -> new GroupLag(group, ranges))
                            .toList();
                })));
    }

    private synchronized List<String> chooseGroupsToMeasure(List<GroupActivity> changes) {
        List<String> chosen = List.copyOf(rotation.choose(changes));
        ClusterImage image = local.image();
        lastRanges.keySet().removeIf(partition -> image.partition(partition.topic(), partition.partition()) == null);
        histories.keySet().removeIf(id -> !rotation.deservesHistory(id));
        return chosen;
    }

    private synchronized void recordMeasurement(GroupLag group, long timeMs) {
        LagSeries.Point point = rotation.deservesHistory(group.id()) ? group.point(timeMs) : null;
        if (point != null && (histories.size() < MAX_HISTORIES || histories.containsKey(group.id()))) {
            histories.computeIfAbsent(group.id(), id -> new LagSeries()).add(point);
        }
        rotation.onMeasured(group.figures());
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

    private <T> Future<T> onContext(Future<T> elsewhere) {
        return Future.fromCompletionStage(elsewhere.toCompletionStage(), context);
    }
}
