package dev.klamm.api.data;

import dev.klamm.log.files.EpochEnd;
import dev.klamm.log.io.LogSlice;
import dev.klamm.loop.Loop;
import dev.klamm.metadata.ClusterImage;
import dev.klamm.network.SliceRecords;
import dev.klamm.partition.ReadRequest;
import dev.klamm.partition.throttle.ByteRateThrottle;
import dev.klamm.protocol.FetchTags;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.FetchResponseData.AbortedTransaction;
import org.apache.kafka.common.message.FetchResponseData.FetchableTopicResponse;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.BaseRecords;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.jspecify.annotations.Nullable;

/** Collects the read results of one fetch request until it is satisfied or times out, and builds its response. */
final class DelayedFetch {
    private static final short FIRST_VERSION_WITH_STORAGE_ERROR = 6;
    private static final short FIRST_VERSION_WITH_LEADER_HINT = 16;
    /** A placeholder that keeps a partition's position in the response until its result arrives. */
    private static final ReadRequest.Result PLACEHOLDER = ReadRequest.Result.of(Errors.NONE);

    private final FetchParams params;
    private final boolean fullFetch;
    private final Map<FetchCursor, ReadRequest.Result> results = new LinkedHashMap<>();
    private final Promise<FetchResponseData> response = Promise.promise();
    private int pendingReads;
    private long foundBytes;
    private boolean mustRespond;
    private boolean responding;
    private Loop.@Nullable Timer timer;
    private long sentBytes;

    DelayedFetch(FetchParams params, boolean fullFetch) {
        this.params = params;
        this.fullFetch = fullFetch;
        this.mustRespond = params.maxWaitMs() <= 0;
    }

    FetchParams params() {
        return params;
    }

    Future<FetchResponseData> response() {
        return response.future();
    }

    boolean has(FetchCursor cursor) {
        return results.containsKey(cursor);
    }

    void expect(FetchCursor cursor) {
        results.putIfAbsent(cursor, PLACEHOLDER);
        pendingReads++;
    }

    /** {@code isFirstResult} marks the result that {@link #expect} announced. A watch may deliver later ones. */
    void add(FetchCursor cursor, ReadRequest.Result result, boolean isFirstResult) {
        ReadRequest.Result replaced = results.put(cursor, result);
        if (replaced != null) {
            foundBytes -= replaced.sizeBytes();
            replaced.release();
        }
        foundBytes += result.sizeBytes();
        pendingReads -= isFirstResult ? 1 : 0;
        // A follower must learn a new high watermark at once, since consumers that fetch from it wait for that.
        boolean hasNewHighWatermark =
                !isFirstResult && params.reader().isFollower() && cursor.isNewHighWatermark(result.highWatermark());
        mustRespond |= result.isUrgent() || hasNewHighWatermark;
    }

    boolean awaitsResults() {
        return pendingReads > 0;
    }

    boolean isFilled() {
        return foundBytes > 0 && foundBytes >= params.maxBytes();
    }

    /** A full fetch must list every partition, so it reads their offsets even after reaching its maximum bytes. */
    boolean wantsMoreReads() {
        return fullFetch || !isFilled();
    }

    boolean isReady() {
        return mustRespond || foundBytes >= params.minBytes();
    }

    void startWaiting(Loop loop, Runnable onTimeUp) {
        if (timer == null) {
            timer = loop.schedule(params.maxWaitMs(), () -> {
                mustRespond = true;
                onTimeUp.run();
            });
        }
    }

    /** Completes the response, and gives {@code readAgain} each partition that the next request must read. */
    void respond(ClusterImage image, Consumer<FetchCursor> readAgain) {
        if (timer != null) {
            timer.cancel();
        }
        responding = true;
        var data = new FetchResponseData();
        List<FetchCursor> served = new ArrayList<>();
        results.forEach((cursor, result) -> {
            BaseRecords records = takeRecords(cursor, result.slice(), result.throttle());
            boolean hasRecords = records.sizeInBytes() > 0;
            if (cursor.updateSentOffsets(result) || fullFetch || hasRecords || result.isUrgent()) {
                PartitionData partition = describe(cursor, result).setRecords(records);
                topicOf(cursor.key(), data.responses()).partitions().add(partition);
                ReadRequest read = cursor.read();
                if (params.version() >= FIRST_VERSION_WITH_LEADER_HINT && read != null) {
                    LeaderHint.after(result.error(), read.partition(), image, params.listener())
                            .ifPresent(hint -> hint.addTo(partition, data));
                }
            }
            if (hasRecords) {
                served.add(cursor);
            } else if (result.askAgain()) {
                readAgain.accept(cursor);
            }
        });
        served.forEach(readAgain);
        response.complete(data);
    }

    /** Releases the slices, unless {@link #respond} has begun to hand them to the response. */
    void fail(Throwable cause) {
        if (response.tryFail(cause) && !responding) {
            results.values().forEach(ReadRequest.Result::release);
        }
    }

    private BaseRecords takeRecords(FetchCursor cursor, @Nullable LogSlice slice, @Nullable ByteRateThrottle throttle) {
        if (slice == null) {
            return MemoryRecords.EMPTY;
        }
        long allowedBytes = Math.min(cursor.maxBytes(), params.maxBytes() - sentBytes);
        if (sentBytes == 0) {
            allowedBytes =
                    Math.max(allowedBytes, slice.firstBatchBytes()); // Or a large batch would block the client forever.
        }
        if (allowedBytes < slice.firstBatchBytes() || (throttle != null && throttle.waitMs(cursor.nowMs()) > 0)) {
            slice.release();
            return MemoryRecords.EMPTY;
        }
        int sizeBytes = (int) Math.min(allowedBytes, slice.sizeBytes());
        sentBytes += sizeBytes;
        if (throttle != null) {
            throttle.charge(sizeBytes, cursor.nowMs());
        }
        return new SliceRecords(slice, sizeBytes);
    }

    private PartitionData describe(FetchCursor cursor, ReadRequest.Result result) {
        var partition = new PartitionData()
                .setPartitionIndex(cursor.key().index())
                .setErrorCode(errorFor(result.error()).code())
                .setHighWatermark(result.highWatermark())
                .setLastStableOffset(result.lastStableOffset())
                .setLogStartOffset(result.logStartOffset())
                .setAbortedTransactions(params.reader().readCommitted() ? abortedIn(result) : null)
                .setPreferredReadReplica(result.preferredReplica());
        if (params.reader().isFollower() && result.slice() != null && params.version() >= FetchTags.FIRST_VERSION) {
            FetchTags.addFirstRetriableOffset(partition, result.firstRetriableOffset());
            FetchTags.addPurgedOffset(partition, result.purgedOffset());
        }
        EpochEnd diverging = result.diverging();
        if (diverging != null) {
            partition.divergingEpoch().setEpoch(diverging.epoch()).setEndOffset(diverging.endOffset());
        }
        return partition;
    }

    private static List<AbortedTransaction> abortedIn(ReadRequest.Result result) {
        return result.aborted().stream()
                .map(aborted -> new AbortedTransaction()
                        .setProducerId(aborted.producerId())
                        .setFirstOffset(aborted.firstOffset()))
                .toList();
    }

    private Errors errorFor(Errors error) {
        boolean tooNew = error == Errors.KAFKA_STORAGE_ERROR && params.version() < FIRST_VERSION_WITH_STORAGE_ERROR;
        return tooNew ? Errors.NOT_LEADER_OR_FOLLOWER : error;
    }

    /** Only adjacent partitions of a topic share an entry, which preserves the order in which they were read. */
    private static FetchableTopicResponse topicOf(FetchCursor.Key key, List<FetchableTopicResponse> topics) {
        if (!topics.isEmpty()) {
            FetchableTopicResponse last = topics.get(topics.size() - 1);
            if (last.topic().equals(key.topic()) && last.topicId().equals(key.topicId())) {
                return last;
            }
        }
        var topic = new FetchableTopicResponse().setTopic(key.topic()).setTopicId(key.topicId());
        topics.add(topic);
        return topic;
    }
}
