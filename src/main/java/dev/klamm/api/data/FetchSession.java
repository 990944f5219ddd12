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
 * The partitions that one client fetches. Each is either <em>due</em>, and read by the next request, or watched by its
 * replica, which says when it changes. So a request costs what has changed, not what is subscribed.
 */
final class FetchSession {
    /** Reads go out in waves, so that a response that is full stops them. */
    private static final int READS_PER_WAVE = 256;

    private final Partitions partitions;
    private final MetadataCache metadata;
    private final GuardedLoop loop;
    private final Map<FetchCursor.Key, FetchCursor> cursors = new HashMap<>();
    /** Those that were just served join at the back, so none starves when responses fill up. */
    private final Set<FetchCursor> due = new LinkedHashSet<>();

    private @Nullable DelayedFetch round;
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

    /** Any thread may ask. */
    boolean isWaiting() {
        return waiting;
    }

    int size() {
        return cursors.size();
    }

    /** Takes the partitions that the request adds, moves and forgets. */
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

    /** A full response lists every partition; any other lists those with news. */
    Future<FetchResponseData> fetch(FetchParams terms, boolean full) {
        if (failure != null) {
            return Future.failedFuture(failure);
        }
        var started = new DelayedFetch(terms, full);
        round = started;
        waiting = true;
        advance();
        return started.response();
    }

    void onResult(FetchCursor cursor, ReadRequest read, ReadRequest.Result result) {
        if (!cursor.isReading(read)) {
            result.release();
        } else if (round == null || (due.contains(cursor) && !round.has(cursor))) {
            // Too late for the last request, or for a position that the client may have left since.
            result.release();
            due.add(cursor);
        } else {
            round.add(cursor, result, cursor.noteResult());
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
        if (round != null) {
            finish(round);
        }
    }

    /** A request that fails closes its connection, and the session ends with that. */
    private void onUnexpected(Throwable cause) {
        failure = cause;
        DelayedFetch current = round;
        round = null;
        waiting = false;
        if (current != null) {
            current.fail(cause);
        }
    }

    private void advance() {
        DelayedFetch current = round;
        if (current == null) {
            return;
        }
        while (!current.awaitsResults() && !due.isEmpty() && current.wantsMoreReads()) {
            readWave(current);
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

    private void readWave(DelayedFetch current) {
        int maxBytes = current.isFilled() ? -1 : current.terms().maxBytes();
        Iterator<FetchCursor> next = due.iterator();
        for (int count = 0; count < READS_PER_WAVE && next.hasNext(); count++) {
            FetchCursor cursor = next.next();
            next.remove();
            ReadRequest read = cursor.beginRead(current.terms().reader(), maxBytes, metadata.image());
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
        round = null;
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
