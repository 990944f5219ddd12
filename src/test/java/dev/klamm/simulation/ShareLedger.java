package dev.klamm.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.klamm.share.delivery.Acknowledgement;
import dev.klamm.share.session.PartitionRef;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ObjIntConsumer;
import java.util.stream.LongStream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.message.ShareFetchResponseData;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.Record;

/** What has happened to each record of a simulated share group, and the checks of the group's invariants against that. */
final class ShareLedger {
    static final String GROUP = "workers";
    static final String TOPIC = "jobs";
    static final String DEAD_LETTERS = "dlq.jobs";
    static final int LOCK_MS = 1500;
    static final int WINDOW = 100;

    record Position(PartitionRef partition, long offset) {}

    /** One delivery, as its member sees it. */
    static final class Hold {
        final Position position;
        final String member;
        final long receivedMs;

        /** See {@link SimulatedBroker#term}. */
        final Object term;

        /** The lock lasts at least until then, unless its session or the term ends. */
        long untilMs;

        /** When another member got the record too. */
        long contestedMs = Long.MAX_VALUE;

        Hold(Position position, String member, Object term, long askedMs, long receivedMs) {
            this.position = position;
            this.member = member;
            this.term = term;
            this.untilMs = askedMs + LOCK_MS;
            this.receivedMs = receivedMs;
        }
    }

    private static final class History {
        int attempts;
        boolean accepted;
        boolean rejected;
        boolean lettered;
        long confirmedMs = Long.MAX_VALUE;
        Hold hold;
    }

    final int attemptLimit;
    final boolean hasDeadLetterTopic;

    /** What brokers that start from now on take for their heap. */
    long heapBytes = 1L << 30;

    /** The offsets that members have received, in that order. */
    final List<Long> delivered = new ArrayList<>();

    private final SimulatedCluster cluster;
    private final SimulatedWorld world;
    private final Map<Position, History> histories = new HashMap<>();

    /** For each partition, an offset that no leader's start offset can have passed. */
    private final Map<PartitionRef, Long> unfinished = new HashMap<>();

    ShareLedger(SimulatedCluster cluster, int attemptLimit, boolean hasDeadLetterTopic) {
        this.cluster = cluster;
        this.world = cluster.world;
        this.attemptLimit = attemptLimit;
        this.hasDeadLetterTopic = hasDeadLetterTopic;
    }

    /** Passes each acquired record with its delivery count. */
    static void forEachAcquired(ShareFetchResponseData response, ObjIntConsumer<Position> action) {
        for (var topic : response.responses()) {
            for (var partition : topic.partitions()) {
                var ref = new PartitionRef(topic.topicId(), partition.partitionIndex());
                partition
                        .acquiredRecords()
                        .forEach(range -> LongStream.rangeClosed(range.firstOffset(), range.lastOffset())
                                .forEach(offset -> action.accept(new Position(ref, offset), range.deliveryCount())));
            }
        }
    }

    Map<String, String> groupSettings() {
        return Map.of(
                "share.auto.offset.reset",
                "earliest",
                "share.record.lock.duration.ms",
                Integer.toString(LOCK_MS),
                "share.partition.max.record.locks",
                Integer.toString(WINDOW),
                "share.delivery.count.limit",
                Integer.toString(attemptLimit),
                "errors.deadletterqueue.topic.name",
                hasDeadLetterTopic ? DEAD_LETTERS : "",
                "errors.deadletterqueue.copy.record.enable",
                "true");
    }

    /** For a scenario in which records are meant to be delivered again. */
    void forget() {
        histories.clear();
        unfinished.clear();
        delivered.clear();
    }

    long confirmedCount() {
        return histories.values().stream()
                .filter(each -> each.confirmedMs != Long.MAX_VALUE)
                .count();
    }

    /** As the leader responds. */
    void onAcquired(Position position, int attempt) {
        History history = historyOf(position);
        history.attempts = Math.max(history.attempts, attempt);
        long start = unfinished.getOrDefault(position.partition, 0L);
        while (mayBeFinished(historyOf(new Position(position.partition, start)))) {
            start++;
        }
        unfinished.put(position.partition, start);
        if (position.offset >= start + WINDOW) {
            world.violate(
                    Invariant.SHARE_WINDOW_IS_BOUNDED, position + " was acquired while " + start + " is unfinished");
        }
    }

    /** As the member gets the response to a request that it sent at {@code askedMs}. */
    void onReceived(Hold hold, long askedMs) {
        History history = historyOf(hold.position);
        delivered.add(hold.position.offset);
        if (history.confirmedMs < askedMs) {
            world.violate(
                    Invariant.CONFIRMED_ACKNOWLEDGEMENT_HOLDS,
                    "%s asked at %d ms and got %s, which was confirmed at %d ms"
                            .formatted(hold.member, askedMs, hold.position, history.confirmedMs));
        }
        Hold earlier = history.hold;
        if (earlier == null || earlier.receivedMs < askedMs) {
            history.hold = hold;
            if (earlier != null
                    && !earlier.member.equals(hold.member)
                    && earlier.term.equals(hold.term)
                    && world.nowMs() < earlier.untilMs) {
                earlier.contestedMs = world.nowMs();
            }
        }
    }

    /** The hold's session has served a request that was sent at {@code askedMs}, so it had not ended before that. */
    void onSessionAlive(Hold hold, long askedMs, Object term) {
        if (hold.contestedMs < askedMs && hold.term.equals(term)) {
            world.violate(
                    Invariant.ONE_MEMBER_A_LOCK,
                    "%s held %s when another member got it at %d ms"
                            .formatted(hold.member, hold.position, hold.contestedMs));
        }
    }

    void onAcknowledging(Hold hold, byte type) {
        History history = historyOf(hold.position);
        history.accepted |= type == Acknowledgement.ACCEPT;
        history.rejected |= type == Acknowledgement.REJECT;
        if (type != Acknowledgement.RENEW) {
            hold.untilMs = 0;
        }
    }

    void onConfirmed(Hold hold, byte type, long askedMs) {
        History history = historyOf(hold.position);
        if (type == Acknowledgement.RENEW) {
            hold.untilMs = askedMs + LOCK_MS;
        } else if (type != Acknowledgement.RELEASE) {
            history.confirmedMs = Math.min(history.confirmedMs, world.nowMs());
        }
    }

    void onWritten(FakeLog log) {
        if (log.partition().topic().equals(DEAD_LETTERS)) {
            lettersIn(log.batches.get(log.batches.size() - 1))
                    .forEach(letter -> historyOf(sourceOf(letter)).lettered = true);
        }
    }

    /** To be called once the group has finished all of the partition. */
    void audit(TopicPartition partition) {
        Map<Position, Record> letters = new HashMap<>();
        cluster.leadersLog(new TopicPartition(DEAD_LETTERS, 0))
                .batches
                .forEach(batch -> lettersIn(batch).forEach(letter -> letters.put(sourceOf(letter), letter)));
        for (SingleRecordBatch record : cluster.leadersLog(partition).batches) {
            var position =
                    new Position(new PartitionRef(cluster.topicId(TOPIC), partition.partition()), record.offset());
            History history = historyOf(position);
            Record letter = letters.get(position);
            boolean givenUp = hasDeadLetterTopic
                    ? letter != null
                            && letter.value().getLong(letter.value().position()) == record.value()
                            && (history.rejected || numberIn(letter, "delivery.count") == attemptLimit)
                    : history.rejected || history.attempts == attemptLimit;
            if (!history.accepted && !givenUp) {
                world.violate(
                        Invariant.NO_SHARED_RECORD_LOST,
                        position + " was passed over after " + history.attempts + " attempts");
            }
        }
    }

    private boolean mayBeFinished(History history) {
        return history.accepted
                || (hasDeadLetterTopic ? history.lettered : history.rejected || history.attempts == attemptLimit);
    }

    private History historyOf(Position position) {
        return histories.computeIfAbsent(position, first -> new History());
    }

    private Position sourceOf(Record letter) {
        return new Position(
                new PartitionRef(cluster.topicId(TOPIC), numberIn(letter, "partition")), numberIn(letter, "offset"));
    }

    private static Iterable<Record> lettersIn(SingleRecordBatch batch) {
        return MemoryRecords.readableRecords(ByteBuffer.wrap(batch.bytes().array()))
                .records();
    }

    private static int numberIn(Record letter, String name) {
        return Integer.parseInt(new String(
                new RecordHeaders(letter.headers())
                        .lastHeader("__dlq.errors." + name)
                        .value(),
                UTF_8));
    }
}
