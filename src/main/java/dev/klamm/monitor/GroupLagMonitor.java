package dev.klamm.monitor;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.klamm.group.GroupActivity;
import dev.klamm.group.GroupSnapshot;
import dev.klamm.group.common.GroupState;
import dev.klamm.loop.WorkerPool;
import dev.klamm.metadata.ClusterImage;
import dev.klamm.monitor.TopicRanges.KnownRange;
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
import java.util.function.Predicate;
import java.util.stream.Stream;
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
    private final GroupLookups leaders;
    private final Map<TopicPartition, KnownRange> lastRanges = new ConcurrentHashMap<>();
    private final Map<String, LagSeries> histories = new HashMap<>();
    private final GroupRotation rotation = new GroupRotation(MAX_ACTIVE_PER_SAMPLE, MAX_IDLE_PER_SAMPLE);
    private final GroupTroubleTracker tracker = new GroupTroubleTracker();
    private final StalledGroupTracker stalled = new StalledGroupTracker();
    private final ShareProgressCache shares;
    private GroupTroubles troubles = tracker.worst(0);
    private Future<?> sampling = Future.succeededFuture();

    GroupLagMonitor(Context context, LocalBroker local, WorkerPool workers, GroupLookups leaders) {
        this.context = context;
        this.local = local;
        this.workers = workers;
        this.leaders = leaders;
        this.shares = new ShareProgressCache(context, local.shareProgress());
    }

    /** Visits every group, as it was last measured. Any thread but an event loop may call this. */
    synchronized void forEachSampled(Consumer<GroupRotation.Figures> action) {
        rotation.forEach(action);
    }

    void sample(long timeMs) {
        if (sampling.isComplete()) {
            sampling = onContext(local.groups().takeChanges())
                    .map(this::forgetGone)
                    .compose(workers.then(this::chooseGroupsToMeasure))
                    .compose(chosen -> measureInSlices(chosen, group -> recordMeasurement(group, timeMs)))
                    .compose(measured -> workers.run(() -> worstTroubles(timeMs)))
                    .compose(worst -> {
                        troubles = worst;
                        return lookUpExpiringRecords(timeMs);
                    });
        }
    }

    /** As of the last sample. Call it on the context. */
    GroupTroubles troubles() {
        return troubles;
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
        return onContext(local.groups().snapshot(asked.id())).compose(group -> {
            group.error().maybeThrow();
            if (group.value().description().state() == GroupState.DEAD) {
                return Future.succeededFuture(new GroupReport.Found(null));
            }
            return measure(List.of(group.value()), new HashMap<>(), true)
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
            List<String> ids, Map<String, TopicRanges> ranges, Consumer<GroupLag> action, Promise<Void> done) {
        if (ids.isEmpty()) {
            done.complete();
            return;
        }
        List<String> slice = ids.subList(0, Math.min(ids.size(), GROUPS_PER_SLICE));
        onContext(local.groups().snapshots(slice))
                .compose(snapshots -> measure(snapshots, ranges, false))
                .compose(workers.then(lags -> {
                    lags.forEach(action);
                    return ids.subList(slice.size(), ids.size());
                }))
                .onComplete(rest -> measureRest(rest, ranges, action, done), done::fail);
    }

    private Future<List<GroupLag>> measure(
            List<GroupSnapshot> groups, Map<String, TopicRanges> ranges, boolean watched) {
        return shares.of(groups, watched).compose(readings -> measure(groups, readings, ranges));
    }

    /** Fetches only the topics that {@code ranges} lacks or that are outdated there, and puts them into it. */
    private Future<List<GroupLag>> measure(
            List<GroupSnapshot> groups,
            Map<String, ShareProgressCache.Reading> readings,
            Map<String, TopicRanges> ranges) {
        ClusterImage image = local.image();
        return workers.run(() -> groups.stream()
                        .flatMap(group -> GroupLag.topicsToLookUp(group, ranges))
                        .distinct()
                        .flatMap(name -> Stream.ofNullable(image.topic(name)))
                        .flatMap(topic -> topic.partitions().keySet().stream()
                                .map(index -> new TopicPartition(topic.name(), index)))
                        .toList())
                .compose(wanted -> {
                    // In this order, a last stable offset is below the end only while a transaction is open.
                    var fresh = leaders.ranges(wanted);
                    var stable = leaders.stableOffsets(wanted);
                    return Future.all(fresh, stable).compose(workers.then(both -> {
                        ranges.putAll(remember(wanted, fresh.result(), stable.result()));
                        return groups.stream()
                                .map(group -> new GroupLag(
                                        group,
                                        ranges,
                                        readings.get(group.description().id())))
                                .toList();
                    }));
                });
    }

    private Map<String, TopicRanges> remember(
            List<TopicPartition> wanted, Map<TopicPartition, OffsetRange> fresh, Map<TopicPartition, Long> stable) {
        long nowMs = System.currentTimeMillis();
        Map<String, TopicRanges> topics = new HashMap<>();
        wanted.stream().collect(groupingBy(TopicPartition::topic)).forEach((topic, ids) -> {
            Map<Integer, KnownRange> known = new HashMap<>();
            for (TopicPartition id : ids) {
                OffsetRange range = fresh.get(id);
                KnownRange last = lastRanges.get(id);
                if (range != null) {
                    KnownRange present = KnownRange.of(range, stable.getOrDefault(id, range.end()), last, nowMs);
                    lastRanges.put(id, present);
                    known.put(id.partition(), present);
                } else if (last != null) {
                    known.put(id.partition(), last.stale());
                }
            }
            topics.put(
                    topic,
                    new TopicRanges(ids.stream().map(TopicPartition::partition).collect(toSet()), known));
        });
        return topics;
    }

    private List<GroupActivity> forgetGone(List<GroupActivity> changes) {
        shares.forget(changes.stream()
                .filter(each -> each.status() == GroupActivity.Status.GONE)
                .map(GroupActivity::id)
                .toList());
        return changes;
    }

    private synchronized List<String> chooseGroupsToMeasure(List<GroupActivity> changes) {
        List<String> chosen = List.copyOf(rotation.choose(changes));
        ClusterImage image = local.image();
        Predicate<TopicPartition> exists = id -> image.partition(id.topic(), id.partition()) != null;
        lastRanges.keySet().removeIf(exists.negate());
        tracker.retain(rotation::has, exists);
        stalled.retain(rotation::has);
        histories.keySet().removeIf(id -> !rotation.deservesHistory(id));
        return chosen;
    }

    private synchronized void recordMeasurement(GroupLag group, long timeMs) {
        LagSeries.Point point = rotation.deservesHistory(group.id()) ? group.point(timeMs) : null;
        LagSeries.Trend trend = outlook(group, point).trend();
        if (point != null && (histories.size() < MAX_HISTORIES || histories.containsKey(group.id()))) {
            histories.computeIfAbsent(group.id(), id -> new LagSeries()).add(point);
        }
        GroupRotation.Figures before = rotation.onMeasured(group.figures());
        if (before != null) {
            tracker.onMeasured(group, before, rotation.isActive(group.id()), trend, timeMs);
            stalled.onStreamsGroup(group.id(), group.obstacle(), timeMs);
            ShareProgressCache.Reading progress = group.shareProgress();
            if (progress != null) {
                stalled.onShareGroup(group.id(), progress.partitions(), progress.timeMs(), timeMs);
            }
        }
    }

    private synchronized GroupTroubles worstTroubles(long timeMs) {
        return tracker.worst(timeMs).with(stalled.shareTroubles(timeMs), stalled.notReady(timeMs));
    }

    private Future<?> lookUpExpiringRecords(long timeMs) {
        return workers.run(this::takeWantedLookups)
                .compose(wanted -> leaders.expiring(wanted).compose(workers.then(found -> {
                    synchronized (this) {
                        tracker.onLookedUp(wanted.keySet(), found, timeMs);
                    }
                    return found;
                })));
    }

    private synchronized Map<TopicPartition, OffsetRange> takeWantedLookups() {
        return tracker.takeWanted();
    }

    private synchronized GroupReport report(GroupLag group) {
        return group.report(outlook(group, group.point(System.currentTimeMillis())));
    }

    private LagSeries.Outlook outlook(GroupLag group, LagSeries.@Nullable Point now) {
        return now == null
                ? new LagSeries.Outlook(LagSeries.Trend.UNKNOWN, null, null)
                : histories.getOrDefault(group.id(), NO_HISTORY).outlook(now);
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
