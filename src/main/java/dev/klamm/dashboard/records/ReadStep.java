package dev.klamm.dashboard.records;

import dev.klamm.dashboard.client.ClusterClient;
import dev.klamm.dashboard.records.ReadCursor.Span;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** The work of one HTTP request of a read: rounds that each scan the partitions and merge their hits by time. */
final class ReadStep {
    static final int MAX_MERGED_PARTITIONS = 256;
    private static final long MAX_NANOS = TimeUnit.MILLISECONDS.toNanos(700);
    private static final int ROUND_BYTES = 4 << 20;
    private static final int PAYLOAD_BYTES = 4096;

    /** MORE: the read goes on with the cursor. BOUND: it paused at the scan limit. END: nothing is left. */
    enum State {
        MORE,
        BOUND,
        END
    }

    record Progress(long scannedRecords, long scannedBytes, long remainingRecords) {}

    record Result(
            List<FoundRecord.Shown> records,
            State state,
            @Nullable String cursor,
            @Nullable String liveCursor,
            Progress progress,
            long skippedRecords,
            List<String> warnings) {}

    record Options(String topic, boolean backwards, boolean live, RecordSearch search, int limit, long scanLimit) {}

    private final ClusterClient client;
    private final PartitionScanner scanner;
    private final Options options;
    private final String topicId;
    private final long startNanos = System.nanoTime();
    private final Map<Integer, Span> spans = new LinkedHashMap<>();
    private final List<FoundRecord.Shown> shown = new ArrayList<>();
    private final Set<String> warnings;
    private long scannedRecords;
    private long scannedBytes;
    private long scannedTowardsLimit;

    ReadStep(
            ClusterClient client, PartitionScanner scanner, Options options, ReadCursor cursor, List<String> warnings) {
        this.client = client;
        this.scanner = scanner;
        this.options = options;
        this.warnings = new LinkedHashSet<>(warnings);
        topicId = cursor.topicId();
        cursor.spans().forEach(span -> spans.put(span.partition(), span));
        scannedRecords = cursor.scannedRecords();
        scannedBytes = cursor.scannedBytes();
        scannedTowardsLimit = options.live() ? 0 : Math.max(0, cursor.sinceBound());
    }

    /** Runs rounds until the response is full, the time is up or nothing is left. */
    Future<ReadStep> run() {
        List<Span> open =
                spans.values().stream().filter(span -> !span.isEmpty()).toList();
        if (open.isEmpty() || reachedScanLimit()) {
            return Future.succeededFuture(this);
        }
        if (open.size() > MAX_MERGED_PARTITIONS) {
            warnings.add("Records are ordered by time among " + MAX_MERGED_PARTITIONS
                    + " partitions at once, not among all.");
        }
        return scanAll(open.subList(0, Math.min(open.size(), MAX_MERGED_PARTITIONS)))
                .compose(scans -> {
                    merge(scans);
                    return shown.size() < options.limit() && System.nanoTime() - startNanos < MAX_NANOS
                            ? run()
                            : Future.succeededFuture(this);
                });
    }

    Result result(@Nullable ReadCursor liveCursor, long skippedRecords) {
        List<Span> left = spans.values().stream()
                .filter(span -> options.live() || !span.isEmpty())
                .toList();
        var cursor = new ReadCursor(
                topicId, left, scannedRecords, scannedBytes, reachedScanLimit() ? 0 : scannedTowardsLimit);
        State state = State.MORE;
        if (!options.live() && (left.isEmpty() || reachedScanLimit())) {
            state = left.isEmpty() ? State.END : State.BOUND;
        }
        return new Result(
                shown,
                state,
                state == State.END ? null : cursor.encode(),
                liveCursor == null ? null : liveCursor.encode(),
                new Progress(scannedRecords, scannedBytes, cursor.remainingRecords()),
                skippedRecords,
                List.copyOf(warnings));
    }

    private boolean reachedScanLimit() {
        return scannedTowardsLimit >= options.scanLimit();
    }

    /** Each leader is asked for one partition at a time, since any fetch may bring a whole large batch. */
    private Future<List<PartitionScan>> scanAll(List<Span> some) {
        var limits = new PartitionScan.Limits(
                options.backwards(),
                options.search(),
                options.limit() - shown.size(),
                Math.max(1, (options.scanLimit() - scannedTowardsLimit) / some.size()),
                ROUND_BYTES / Math.max(4, some.size()),
                PAYLOAD_BYTES);
        Map<Integer, Future<?>> lastByLeader = new HashMap<>();
        List<Future<PartitionScan>> scans = new ArrayList<>();
        for (Span span : some) {
            int leader = client.leader(new TopicPartition(options.topic(), span.partition()));
            Future<PartitionScan> scan = lastByLeader
                    .getOrDefault(leader, Future.succeededFuture())
                    .compose(done -> scanner.scan(options.topic(), span, limits));
            lastByLeader.put(leader, scan);
            scans.add(scan);
        }
        return Future.join(scans).map(all -> scans.stream().map(Future::result).toList());
    }

    /**
     * Merges the hits by timestamp. Without a search text, the merge stops when a partition has no more hits but still
     * has unscanned records, since its next record may be the next in time. With one, it goes on: the hits left over
     * would otherwise be scanned again in every round.
     */
    private void merge(List<PartitionScan> scans) {
        List<HitIterator> iterators = scans.stream().map(HitIterator::new).toList();
        Comparator<HitIterator> oldestFirst =
                Comparator.comparingLong(hits -> hits.next().timestampMs());
        Queue<HitIterator> waiting = new PriorityQueue<>(options.backwards() ? oldestFirst.reversed() : oldestFirst);
        iterators.stream().filter(HitIterator::hasNext).forEach(waiting::add);
        boolean inTimeOrder = !options.search().isSelective();
        boolean blocked = inTimeOrder && iterators.stream().anyMatch(HitIterator::needsScan);
        while (!blocked && !waiting.isEmpty() && shown.size() < options.limit()) {
            HitIterator hits = waiting.remove();
            shown.add(hits.take().shown());
            if (hits.hasNext()) {
                waiting.add(hits);
            }
            blocked = inTimeOrder && hits.needsScan();
        }
        iterators.forEach(this::advance);
    }

    /** Moves the span past the hits that were shown. The next round scans the other hits again. */
    private void advance(HitIterator hits) {
        Span rest = hits.scan.rest();
        long records = hits.scan.records();
        if (hits.hasNext()) {
            long offset = hits.next().offset();
            records = hits.next().before();
            rest = options.backwards()
                    ? new Span(rest.partition(), rest.low(), offset + 1, rest.window())
                    : new Span(rest.partition(), offset, rest.high(), rest.window());
        }
        scannedRecords += records;
        scannedTowardsLimit += records;
        scannedBytes += hits.scan.bytes() * records / Math.max(1, hits.scan.records());
        spans.remove(rest.partition()); // To the back of the queue.
        spans.put(rest.partition(), rest);
        if (hits.scan.warning() != null) {
            warnings.add(hits.scan.warning());
        }
    }

    private static final class HitIterator {
        final PartitionScan scan;
        private int taken;

        HitIterator(PartitionScan scan) {
            this.scan = scan;
        }

        boolean hasNext() {
            return taken < scan.hits().size();
        }

        boolean needsScan() {
            return !hasNext() && !scan.rest().isEmpty();
        }

        PartitionScan.Found next() {
            return scan.hits().get(taken);
        }

        PartitionScan.Found take() {
            return scan.hits().get(taken++);
        }
    }
}
