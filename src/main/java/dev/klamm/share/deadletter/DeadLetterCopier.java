package dev.klamm.share.deadletter;

import dev.klamm.config.GroupOverrides;
import dev.klamm.config.PerGroupSettings;
import dev.klamm.config.Settings;
import dev.klamm.log.io.BlockingExecutor;
import dev.klamm.log.io.LogSlice;
import dev.klamm.loop.Loop;
import dev.klamm.loop.UnexpectedErrors;
import dev.klamm.partition.AnyTierRead;
import dev.klamm.partition.AppendRequest;
import dev.klamm.partition.Partitions;
import dev.klamm.partition.Replica;
import dev.klamm.record.RecordReader;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RecordBatchTooLargeException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * A broker's {@link DeadLetterWriter}, on one loop. It works on a few writes at a time, each a batch at a time, which bounds
 * the records in memory. Workers read, decompress and encode them.
 */
public final class DeadLetterCopier implements DeadLetterWriter {
    public static final int MAX_ACTIVE = 4;

    private static final int MAX_WAITING = 10_000;

    private final Loop loop;
    private final BlockingExecutor workers;
    private final GroupOverrides groups;
    private final Partitions partitions;
    private final DeadLetterTopics topics;
    private final RecordReader reader;
    private final Deque<Runnable> waiting = new ArrayDeque<>();
    private int active;

    public DeadLetterCopier(
            Loop loop,
            BlockingExecutor workers,
            GroupOverrides groups,
            Partitions partitions,
            DeadLetterTopics topics) {
        this.loop = loop;
        this.workers = workers;
        this.groups = groups;
        this.partitions = partitions;
        this.topics = topics;
        // Each active write holds a record about four times, so together they take at most a quarter of the heap.
        long maxRecordBytes = Math.min(Runtime.getRuntime().maxMemory() / 16 / MAX_ACTIVE, 64 << 20);
        this.reader = new RecordReader(groups.broker().get(Settings.MESSAGE_MAX_DECOMPRESSED_BYTES), (int)
                Math.max(maxRecordBytes, 2 * DeadLetterBatch.MAX_BYTES));
    }

    @Override
    public Future<Integer> write(DeadLetters letters) {
        if (waiting.size() >= MAX_WAITING) {
            return Future.failedFuture(
                    "Too many writes wait for dead-letter topics. Check that their replicas are up.");
        }
        Promise<Integer> result = Promise.promise();
        waiting.add(() -> Loop.attempt(() -> begin(letters)).onComplete(outcome -> {
            active--;
            loop.execute(this::startWaiting);
            result.handle(outcome);
        }));
        startWaiting();
        return result.future();
    }

    private void startWaiting() {
        while (active < MAX_ACTIVE && !waiting.isEmpty()) {
            active++;
            waiting.remove().run();
        }
    }

    private Future<Integer> begin(DeadLetters wanted) {
        String topic = groups.get(wanted.groupId(), PerGroupSettings.ERRORS_DEADLETTERQUEUE_TOPIC_NAME)
                .strip();
        // A record of the dead-letter topic itself is there already, and the group would be given each copy again.
        if (topic.isEmpty() || topic.equals(wanted.source().topic())) {
            return Future.succeededFuture(0);
        }
        return topics.partitionFor(topic, wanted.source().partition())
                .compose(target ->
                        Future.<Integer>future(result -> writeFrom(wanted.firstOffset(), 0, wanted, target, result)))
                .recover(cause -> {
                    UnexpectedErrors.stopBrokerIfError(cause);
                    return Future.failedFuture(new KafkaException(
                            "Cannot write to the dead-letter topic " + topic + ". " + cause.getMessage(), cause));
                });
    }

    private void writeFrom(
            long offset, int written, DeadLetters wanted, TopicPartition target, Promise<Integer> result) {
        if (offset > wanted.lastOffset()) {
            result.complete(written);
            return;
        }
        collect(wanted, offset)
                .compose(batch -> send(batch.letters(), wanted, target).map(batch))
                .onComplete(
                        batch -> writeFrom(
                                batch.nextOffset(), written + batch.letters().size(), wanted, target, result),
                        result::fail);
    }

    private record Source(DeadLetterBatch batch, @Nullable LogSlice slice) {}

    private Future<DeadLetterBatch> collect(DeadLetters wanted, long offset) {
        boolean copies = groups.get(wanted.groupId(), PerGroupSettings.ERRORS_DEADLETTERQUEUE_COPY_RECORD_ENABLE);
        return partitions
                .withReplica(wanted.source().topicPartition(), replica -> read(replica, wanted, offset, copies))
                .compose(this::decode)
                .recover(cause -> Future.failedFuture(new KafkaException(
                        "Offset " + offset + " of " + wanted.source().topicPartition() + " cannot be read now: "
                                + cause.getMessage(),
                        cause)));
    }

    /** Runs on the replica's loop. */
    private static Future<Source> read(Replica replica, DeadLetters wanted, long offset, boolean copies) {
        replica.requireLeadership(AppendRequest.ANY_EPOCH);
        if (!replica.log().topicId().equals(wanted.source().topicId())) {
            throw Errors.UNKNOWN_TOPIC_ID.exception();
        }
        boolean fromDeadLetterTopic = replica.log().config().takesDeadLetters();
        var batch = new DeadLetterBatch(wanted, offset, copies, fromDeadLetterTopic);
        if (!copies && !fromDeadLetterTopic) {
            batch.addUnreadBelow(Long.MAX_VALUE);
            return Future.succeededFuture(new Source(batch, null));
        }
        // Reads little for a single record. A read always has its first batch in full.
        int maxBytes = offset == wanted.lastOffset() ? 1 : DeadLetterBatch.MAX_BYTES;
        return AnyTierRead.of(replica, offset, maxBytes).map(read -> {
            batch.addUnreadBelow(read.startOffset());
            if (read.slice() == null && batch.nextOffset() == offset) {
                throw Errors.OFFSET_NOT_AVAILABLE.exception();
            }
            return new Source(batch, read.slice());
        });
    }

    private Future<DeadLetterBatch> decode(Source source) {
        LogSlice slice = source.slice;
        if (slice == null) {
            return Future.succeededFuture(source.batch);
        }
        return Loop.attempt(() -> workers.run(() -> {
                    source.batch.addFrom(slice, reader);
                    return source.batch;
                }))
                .andThen(done -> slice.release());
    }

    /** Only the leader knows what fits. What it finds too large is sent in halves, and a single letter without its content. */
    private Future<Void> send(List<DeadLetter> letters, DeadLetters context, TopicPartition target) {
        if (letters.isEmpty()) {
            return Future.succeededFuture();
        }
        long nowMs = loop.wallClockMs();
        return workers.run(() -> DeadLetter.batchOf(letters, context, nowMs))
                .compose(batch -> topics.append(target, batch))
                .recover(cause -> {
                    boolean tooLarge =
                            cause instanceof RecordTooLargeException || cause instanceof RecordBatchTooLargeException;
                    if (tooLarge && letters.size() > 1) {
                        int half = letters.size() / 2;
                        return send(letters.subList(0, half), context, target)
                                .compose(sent -> send(letters.subList(half, letters.size()), context, target));
                    }
                    return tooLarge && letters.get(0).contentBytes() > 0
                            ? send(List.of(letters.get(0).withoutContent()), context, target)
                            : Future.failedFuture(cause);
                });
    }
}
