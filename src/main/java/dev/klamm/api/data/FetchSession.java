package dev.klamm.api.data;

import dev.klamm.loop.GuardedLoop;
import dev.klamm.loop.Loop;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.partition.Partitions;
import dev.klamm.partition.ReadRequest;
import io.vertx.core.Future;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * The partitions that one client fetches. Each is either <em>due</em>, and read by the next request, or watched at its
 * replica, which reports changes. So a request's cost follows the partitions that changed, not the session's size.
 */
final class FetchSession {
    /** Reads start in groups of this size, so that no further group starts once the response has its maximum bytes. */
    private static final int MAX_READS_AT_ONCE = 256;

    private final Partitions partitions;
    private final MetadataCache metadata;
    private final GuardedLoop loop;
    private final Map<FetchCursor.Key, FetchCursor> cursors = new HashMap<>();
    /** Partitions that were just served go to the back, so none starves when responses fill up. */
    private final Set<FetchCursor> due = new LinkedHashSet<>();

    private @Nullable DelayedFetch pending;
    private @Nullable Throwable failure;
    private volatile boolean waiting;

    FetchSession(Partitions partitions, MetadataCache metadata) {
        this.partitions = partitions;
        this.metadata = metadata;
        this.loop = new GuardedLoop(partitions.callerLoop(), this::onUnexpected);
    }

    Loop loop() {
        return loop;
    }

    /** Whether a fetch request awaits its response. Any thread may call this. */
    boolean isWaiting() {
        return waiting;
    }

    int size() {
        return cursors.size();
    }

    /** Applies the partitions that the request adds, updates and forgets. */
    void update(FetchRequestData request) {
        for (FetchRequestData.FetchTopic topic : request.topics()) {
            for (FetchRequestData.FetchPartition wanted : topic.partitions()) {
                var key = new FetchCursor.Key(topic.topic(), topic.topicId(), wanted.partition());
                FetchCursor cursor = cursors.computeIfAbsent(key, absent -> new FetchCursor(this, key, wanted));
                cursor.moveTo(wanted);
                due.add(cursor);
            }
        }
        for (FetchRequestData.ForgottenTopic topic : request.forgottenTopicsData()) {
            for (int index : topic.partitions()) {
                FetchCursor cursor = cursors.remove(new FetchCursor.Key(topic.topic(), topic.topicId(), index));
                if (cursor != null) {
                    due.remove(cursor);
                    endRead(cursor);
                }
            }
        }
    }

    /** A full response lists every partition, and an incremental one only those that changed. */
    Future<FetchResponseData> fetch(FetchParams params, boolean full) {
        if (failure != null) {
            return Future.failedFuture(failure);
        }
        var started = new DelayedFetch(params, full);
        pending = started;
        waiting = true;
        advance();
        return started.response();
    }

    void onResult(FetchCursor cursor, ReadRequest read, ReadRequest.Result result) {
        if (!cursor.isReading(read)) {
            result.release();
        } else if (pending == null || (due.contains(cursor) && !pending.has(cursor))) {
            // The result came too late for the last request, or the client may have changed its fetch offset since.
            result.release();
            due.add(cursor);
        } else {
            pending.add(cursor, result, cursor.noteResult());
            advance();
        }
    }

    void onStale(FetchCursor cursor, ReadRequest read) {
        if (cursor.isReading(read)) {
            due.add(cursor);
            advance();
        }
    }

    void close() {
        cursors.values().forEach(this::endRead);
        cursors.clear();
        due.clear();
        if (pending != null) {
            finish(pending);
        }
    }

    /** Fails the request, which closes the connection and so ends the session. */
    private void onUnexpected(Throwable cause) {
        failure = cause;
        DelayedFetch current = pending;
        pending = null;
        waiting = false;
        if (current != null) {
            current.fail(cause);
        }
    }

    /** Starts the due reads of the pending request. Once all have a result, it responds or waits for more data. */
    private void advance() {
        DelayedFetch current = pending;
        if (current == null) {
            return;
        }
        while (!current.awaitsResults() && !due.isEmpty() && current.wantsMoreReads()) {
            startReads(current);
        }
        if (current.awaitsResults()) {
            return;
        }
        if (current.isReady() || cursors.isEmpty()) {
            finish(current);
        } else {
            current.startWaiting(loop, this::advance);
        }
    }

    private void startReads(DelayedFetch current) {
        int maxBytes = current.isFilled() ? -1 : current.params().maxBytes();
        Iterator<FetchCursor> next = due.iterator();
        for (int count = 0; count < MAX_READS_AT_ONCE && next.hasNext(); count++) {
            FetchCursor cursor = next.next();
            next.remove();
            ReadRequest read = cursor.beginRead(current.params().reader(), maxBytes, metadata.image());
            if (read == null) {
                endRead(cursor);
                current.add(cursor, ReadRequest.Result.of(Errors.UNKNOWN_TOPIC_ID), false);
            } else {
                current.expect(cursor);
                partitions.read(read);
            }
        }
    }

    private void finish(DelayedFetch current) {
        pending = null;
        waiting = false;
        try {
            current.respond(metadata.image(), cursor -> {
                if (cursors.containsKey(cursor.key())) {
                    due.add(cursor);
                }
            });
        } catch (RuntimeException e) {
            current.fail(e);
        }
    }

    private void endRead(FetchCursor cursor) {
        ReadRequest read = cursor.read();
        if (read != null) {
            partitions.unwatch(read);
            cursor.forgetRead();
        }
    }
}
