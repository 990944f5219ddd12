package dev.klamm.share;

import dev.klamm.loop.Backoff;
import dev.klamm.loop.FaultLog;
import dev.klamm.loop.GuardedLoop;
import dev.klamm.share.deadletter.DeadLetterWriter;
import dev.klamm.share.deadletter.DeadLetters;
import dev.klamm.share.delivery.InFlightRecords;
import io.vertx.core.Future;
import io.vertx.core.json.Json;
import java.util.List;
import org.apache.kafka.common.TopicIdPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Hands a share partition's given-up records to the {@link DeadLetterWriter}, once it is stored that they are given up. */
final class DeadLetterRelay {
    private static final FaultLog FAULTS =
            new FaultLog(LoggerFactory.getLogger(DeadLetterRelay.class), FaultLog.FAILOVER_MS);
    private static final int MAX_RANGES_AT_ONCE = 16;

    private final String groupId;
    private final TopicIdPartition source;
    private final InFlightRecords records;
    private final StateWriter state;
    private final DeadLetterWriter writer;
    private final GuardedLoop loop;
    private final Runnable onChange;
    private final Backoff backoff = new Backoff(100, 5_000);
    private boolean busy;
    private @Nullable String failure;

    /** {@code onChange} runs when records were archived, or it is time for another attempt. */
    DeadLetterRelay(
            String groupId,
            TopicIdPartition source,
            InFlightRecords records,
            StateWriter state,
            DeadLetterWriter writer,
            GuardedLoop loop,
            Runnable onChange) {
        this.groupId = groupId;
        this.source = source;
        this.records = records;
        this.state = state;
        this.writer = writer;
        this.loop = loop;
        this.onChange = onChange;
    }

    /** Why the last attempt failed, or null. */
    @Nullable
    String failure() {
        return failure;
    }

    void relay() {
        if (busy || records.archivingCount() == 0 || state.isFailing()) {
            return;
        }
        busy = true;
        List<InFlightRecords.GivenUp> ranges = records.givenUp(failure == null ? MAX_RANGES_AT_ONCE : 1);
        loop.onComplete(state.whenStored(), stored -> {
            if (stored.succeeded()) {
                write(ranges);
            } else {
                busy = false;
            }
        });
    }

    private void write(List<InFlightRecords.GivenUp> ranges) {
        List<Future<Integer>> writes = ranges.stream()
                .map(range -> writer.write(new DeadLetters(
                        groupId,
                        source,
                        range.firstOffset(),
                        range.lastOffset(),
                        range.deliveryCount(),
                        range.rejected())))
                .toList();
        loop.onComplete(Future.join(writes), all -> {
            for (int i = 0; i < ranges.size(); i++) {
                if (writes.get(i).succeeded()) {
                    records.onDeadLettered(ranges.get(i), writes.get(i).result());
                }
            }
            Object subject = List.of(groupId, source);
            if (all.succeeded()) {
                failure = null;
                backoff.reset();
                FAULTS.ended(
                        subject,
                        "The share group {} writes dead letters of {} again.",
                        Json.encode(groupId),
                        source.topicPartition());
                resume();
            } else {
                failure = String.valueOf(all.cause().getMessage());
                FAULTS.warn(
                        subject,
                        "The share group {} will stop at {} until its dead letters can be written. {}",
                        Json.encode(groupId),
                        source.topicPartition(),
                        failure);
                loop.schedule(backoff.nextMs(), this::resume);
            }
        });
    }

    private void resume() {
        busy = false;
        onChange.run();
    }
}
