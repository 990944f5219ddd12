package dev.klamm.coordinator;

import io.vertx.core.Context;
import io.vertx.core.Future;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.DefaultRecordBatch;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;

/** Gathers the writes of one turn of the loop into batches, appends them, and completes them in order. */
final class PartitionJournal implements Journal {
    /** The most that a record's lengths, deltas and attributes can take. */
    private static final int RECORD_OVERHEAD_BYTES = 32;

    private static final class Batch {
        final List<StateRecord> records = new ArrayList<>();
        final List<Completion> completions = new ArrayList<>();
        long sizeBytes = DefaultRecordBatch.RECORD_BATCH_OVERHEAD;
    }

    private record Sent(List<Completion> completions, Future<Long> outcome) {}

    private final Context context;
    private final int sharedBatchBytes;
    private final Function<ByteBuffer, Future<Long>> append;
    private final Consumer<Throwable> onUnknownOutcome;
    private final Deque<Batch> unsent = new ArrayDeque<>();
    private final Deque<Sent> sent = new ArrayDeque<>();
    private boolean closed;

    /** {@code onUnknownOutcome} must close this journal, as nobody can tell any more what the log holds. */
    PartitionJournal(
            Context context,
            int sharedBatchBytes,
            Function<ByteBuffer, Future<Long>> append,
            Consumer<Throwable> onUnknownOutcome) {
        this.context = context;
        this.sharedBatchBytes = sharedBatchBytes;
        this.append = append;
        this.onUnknownOutcome = onUnknownOutcome;
    }

    /** A write above the size limit gets a batch of its own. The log judges it, for its topic may allow more. */
    @Override
    public void write(List<StateRecord> records, Completion completion) {
        if (closed) {
            completion.onDone(Errors.NOT_COORDINATOR, Now.read());
            return;
        }
        long sizeBytes = 0;
        for (StateRecord record : records) {
            byte[] value = record.value();
            sizeBytes += RECORD_OVERHEAD_BYTES + record.key().length + (value == null ? 0 : value.length);
        }
        if (unsent.isEmpty()) {
            context.runOnContext(turnEnded -> send());
        }
        if (unsent.isEmpty() || unsent.getLast().sizeBytes + sizeBytes > sharedBatchBytes) {
            unsent.add(new Batch());
        }
        Batch batch = unsent.getLast();
        batch.records.addAll(records);
        batch.completions.add(completion);
        batch.sizeBytes += sizeBytes;
    }

    /** Fails every open write. Completes once none of them is still on its way to the log. */
    Future<Void> close() {
        closed = true;
        List<Future<Long>> outcomes = sent.stream().map(Sent::outcome).toList();
        while (!sent.isEmpty()) {
            complete(sent.remove().completions(), Errors.NOT_COORDINATOR);
        }
        while (!unsent.isEmpty()) {
            complete(unsent.remove().completions, Errors.NOT_COORDINATOR);
        }
        return Future.join(outcomes).otherwiseEmpty().mapEmpty();
    }

    private void send() {
        long nowMs = Now.read().wallMs();
        while (!unsent.isEmpty()) {
            Batch batch = unsent.remove();
            SimpleRecord[] records = batch.records.stream()
                    .map(record -> new SimpleRecord(nowMs, record.key(), record.value()))
                    .toArray(SimpleRecord[]::new);
            Future<Long> outcome = append.apply(
                    MemoryRecords.withRecords(Compression.NONE, records).buffer());
            sent.add(new Sent(batch.completions, outcome));
            outcome.onComplete(done -> completeInOrder());
        }
    }

    private void completeInOrder() {
        while (!sent.isEmpty() && sent.getFirst().outcome().isComplete()) {
            Sent batch = sent.remove();
            Throwable failure = batch.outcome().cause();
            complete(batch.completions(), failure == null ? Errors.NONE : onFailure(failure));
        }
    }

    private Errors onFailure(Throwable failure) {
        Errors error = Errors.forException(failure);
        // These are refused before the append. After anything else the batch may be in the log.
        if (error == Errors.MESSAGE_TOO_LARGE || error == Errors.RECORD_LIST_TOO_LARGE) {
            return Errors.MESSAGE_TOO_LARGE;
        } else if (error == Errors.NOT_ENOUGH_REPLICAS) {
            return Errors.COORDINATOR_NOT_AVAILABLE;
        }
        onUnknownOutcome.accept(failure);
        return switch (error) {
            case REQUEST_TIMED_OUT -> error;
            case NOT_LEADER_OR_FOLLOWER, KAFKA_STORAGE_ERROR -> Errors.NOT_COORDINATOR;
            default -> Errors.COORDINATOR_NOT_AVAILABLE;
        };
    }

    private static void complete(List<Completion> completions, Errors error) {
        Now now = Now.read();
        completions.forEach(completion -> completion.onDone(error, now));
    }
}
