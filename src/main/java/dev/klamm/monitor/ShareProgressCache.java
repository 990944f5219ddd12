package dev.klamm.monitor;

import dev.klamm.group.GroupSnapshot;
import dev.klamm.group.ShareProgressReader;
import dev.klamm.protocol.ShareProgress.Partition;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The last progress of each share group that this broker coordinates. Reading it costs the share coordinators a write,
 * and takes seconds while one is away, so samples and pages share each reading and wait only briefly. Call it on the context.
 */
final class ShareProgressCache {
    private static final long WATCHED_VALID_MS = 3_000;
    private static final long IDLE_VALID_MS = 60_000;
    private static final long PATIENCE_MS = 1_500;
    private static final int MAX_READS = 16;

    /** {@code fresh} is false while a later reading is overdue. */
    record Reading(List<Partition> partitions, long timeMs, boolean fresh) {}

    private static final class Entry {
        List<Partition> partitions = List.of();
        GroupSnapshot.@Nullable Shared readFor;
        boolean hadMembers;
        long askedMs;
        long readWallMs;
        Future<?> pending = Future.succeededFuture();
    }

    private final Context context;
    private final ShareProgressReader reader;
    private final Map<String, Entry> entries = new HashMap<>();
    /** At most one for each group. */
    private final Queue<Runnable> queued = new ArrayDeque<>();

    private int reads;

    ShareProgressCache(Context context, ShareProgressReader reader) {
        this.context = context;
        this.reader = reader;
    }

    /** By id, for the share groups among these. An idle group is read rarely, unless its page is {@code watched}. */
    Future<Map<String, Reading>> of(List<GroupSnapshot> groups, boolean watched) {
        long nowMs = TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
        Map<String, Entry> wanted = new HashMap<>();
        List<Future<?>> awaited = new ArrayList<>();
        for (GroupSnapshot group : groups) {
            GroupSnapshot.Shared shared = group.shared();
            if (shared == null) {
                continue;
            }
            String id = group.description().id();
            boolean hasMembers = !group.description().members().isEmpty();
            Entry entry = entries.computeIfAbsent(id, absent -> new Entry());
            boolean isDue = !shared.equals(entry.readFor)
                    || hasMembers != entry.hadMembers
                    || nowMs - entry.askedMs >= (hasMembers || watched ? WATCHED_VALID_MS : IDLE_VALID_MS);
            if (isDue && entry.pending.isComplete()) {
                entry.readFor = shared;
                entry.hadMembers = hasMembers;
                entry.askedMs = nowMs;
                entry.pending = enqueue(id, shared, entry);
            }
            if (!entry.pending.isComplete() && nowMs - entry.askedMs < PATIENCE_MS) {
                awaited.add(entry.pending);
            }
            wanted.put(id, entry);
        }
        return withinPatience(awaited).map(waited -> {
            Map<String, Reading> readings = new HashMap<>();
            wanted.forEach((id, entry) ->
                    readings.put(id, new Reading(entry.partitions, entry.readWallMs, entry.pending.succeeded())));
            return readings;
        });
    }

    void forget(Collection<String> groupIds) {
        groupIds.forEach(entries::remove);
    }

    private Future<Void> withinPatience(List<Future<?>> awaited) {
        if (awaited.isEmpty()) {
            return Future.succeededFuture();
        }
        Promise<Void> first = Promise.promise();
        context.owner().setTimer(PATIENCE_MS, timer -> first.tryComplete());
        Future.join(awaited).onComplete(all -> first.tryComplete());
        return first.future();
    }

    private Future<?> enqueue(String id, GroupSnapshot.Shared shared, Entry entry) {
        Promise<List<Partition>> read = Promise.promise();
        queued.add(() -> Future.fromCompletionStage(
                        reader.describe(id, shared.partitions()).toCompletionStage(), context)
                .onComplete(outcome -> {
                    reads--;
                    startQueued();
                    read.handle(outcome);
                }));
        startQueued();
        return read.future().map(partitions -> {
            entry.partitions = partitions;
            entry.readWallMs = System.currentTimeMillis();
            return entry;
        });
    }

    private void startQueued() {
        while (reads < MAX_READS && !queued.isEmpty()) {
            reads++;
            queued.remove().run();
        }
    }
}
