package dev.klamm.dashboard.records;

import dev.klamm.dashboard.client.ClusterClient;
import dev.klamm.dashboard.client.KafkaErrors;
import dev.klamm.dashboard.client.OffsetClient;
import dev.klamm.http.HttpError;
import dev.klamm.protocol.Apis;
import io.vertx.core.Future;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchRequestData.FetchPartition;
import org.apache.kafka.common.message.FetchRequestData.FetchTopic;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.FetchResponseData.AbortedTransaction;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.utils.Utils;

/** Fetches the first batches from {@code from} on. The result is empty only if there are none below {@code until}. */
record BatchFetcher(ClusterClient client, TopicPartition partition, long from, long until, int maxBytes) {
    private static final int FETCH_VERSION = 12;
    /** A read from the remote tier waits in many short fetches, since other requests share the connection. */
    private static final int REMOTE_WAIT_MS = 200;

    private static final int MAX_REMOTE_WAITS = 50;

    record Batches(MemoryRecords records, long stableOffset, List<AbortedTransaction> aborted) {
        boolean isEmpty() {
            return records.sizeInBytes() == 0;
        }
    }

    /** Tries {@code read_committed} first: only it lists aborted transactions, but it stops at the stable offset. */
    Future<Batches> fetch() {
        return sendFetch(IsolationLevel.READ_COMMITTED, 0).compose(stable -> {
            if (!stable.isEmpty()) {
                return Future.succeededFuture(stable);
            }
            Future<Boolean> remote = from < stable.stableOffset() ? isRemote() : Future.succeededFuture(false);
            return remote.compose(
                    waits -> waits ? awaitRemote(MAX_REMOTE_WAITS) : fetchUncommitted(stable.stableOffset()));
        });
    }

    /**
     * Reads past the last stable offset. The result keeps the earlier {@code stableOffset}: this response lists no
     * aborted transactions, so a transaction that has ended since then must still show as pending.
     */
    private Future<Batches> fetchUncommitted(long stableOffset) {
        return sendFetch(IsolationLevel.READ_UNCOMMITTED, 0)
                .map(all -> new Batches(all.records(), stableOffset, List.of()));
    }

    private Future<Boolean> isRemote() {
        return new OffsetClient(client).localStarts(List.of(partition)).map(starts -> {
            Long localStart = starts.get(partition);
            if (localStart == null) {
                throw HttpError.unavailable("No leader answers for " + partition + ".");
            }
            return from < localStart;
        });
    }

    /** A leader responds with no records until its download from the remote tier is done. */
    private Future<Batches> awaitRemote(int waits) {
        if (waits == 0) {
            throw HttpError.unavailable("The remote store is slow to give the records of " + partition + ".");
        }
        return sendFetch(IsolationLevel.READ_COMMITTED, REMOTE_WAIT_MS)
                .compose(batches -> batches.isEmpty() ? awaitRemote(waits - 1) : Future.succeededFuture(batches));
    }

    private Future<Batches> sendFetch(IsolationLevel isolation, int waitMs) {
        var request = new FetchRequestData()
                .setIsolationLevel(isolation.id())
                .setMinBytes(1)
                .setMaxWaitMs(waitMs)
                .setMaxBytes(maxBytes)
                .setTopics(List.of(new FetchTopic()
                        .setTopic(partition.topic())
                        .setPartitions(List.of(new FetchPartition()
                                .setPartition(partition.partition())
                                .setFetchOffset(from)
                                .setPartitionMaxBytes(maxBytes)))));
        return client.sendRead(client.leader(partition), Apis.FETCH, FETCH_VERSION, request, this::copy);
    }

    private Batches copy(FetchResponseData response) {
        KafkaErrors.check(response.errorCode());
        if (response.responses().isEmpty()) {
            // Kafka and older releases apply client quotas to the dashboard, and a throttled response is empty.
            throw HttpError.unavailable("The leader of " + partition + " holds this read to a quota.");
        }
        var data = response.responses().get(0).partitions().get(0);
        if (data.errorCode() == Errors.OFFSET_OUT_OF_RANGE.code()
                || (data.errorCode() == 0 && data.highWatermark() < until)) {
            throw HttpError.unavailable("The partition's range changed during the read.");
        }
        KafkaErrors.check(data.errorCode());
        MemoryRecords records = data.records() instanceof MemoryRecords pooled
                ? MemoryRecords.readableRecords(ByteBuffer.wrap(Utils.toArray(pooled.buffer())))
                : MemoryRecords.EMPTY;
        return new Batches(
                records, data.lastStableOffset(), Objects.requireNonNullElse(data.abortedTransactions(), List.of()));
    }
}
