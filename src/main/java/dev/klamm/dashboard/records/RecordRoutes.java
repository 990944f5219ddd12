package dev.klamm.dashboard.records;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.klamm.admin.plan.OffsetRange;
import dev.klamm.dashboard.Workers;
import dev.klamm.dashboard.http.Access;
import dev.klamm.dashboard.http.Call;
import dev.klamm.dashboard.http.Refusal;
import dev.klamm.dashboard.http.Route;
import dev.klamm.dashboard.wire.Brokers;
import dev.klamm.dashboard.wire.Offsets;
import dev.klamm.metadata.TopicInfo;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Reads and writes records. It shows all that {@code read_uncommitted} would, and how each transaction ended. */
public final class RecordRoutes {
    private static final int MAX_READS_AT_ONCE = 8;
    private static final int DEFAULT_LIMIT = 50;
    private static final int MAX_LIMIT = 500;
    private static final int DEFAULT_SCAN_LIMIT = 1_000_000;
    private static final int WHOLE_PAYLOAD_BYTES = 1 << 20;
    private static final int NAMED_PARTITIONS = 10;

    private enum From {
        START,
        OFFSET,
        TIME,
        END,
        LIVE
    }

    private record Query(
            @Nullable Integer partition,
            @Nullable From from,
            @Nullable String offset,
            @Nullable Long timeMs,
            @Nullable String search,
            @Nullable List<Search.Part> searchIn,
            @Nullable Integer limit,
            @Nullable Integer scanLimit,
            @Nullable String cursor) {}

    private final Brokers brokers;
    private final Offsets offsets;
    private final Workers workers;
    private final Scanner scanner;
    private int reads;

    public RecordRoutes(Brokers brokers, Workers workers) {
        this.brokers = brokers;
        this.offsets = new Offsets(brokers);
        this.workers = workers;
        this.scanner = new Scanner(brokers, workers);
    }

    public List<Route> routes() {
        return List.of(
                Route.post("/topics/{topic}/records/read", Access.READ_TOPIC, call -> limited(() -> read(call))),
                Route.get(
                        "/topics/{topic}/records/{partition}/{offset}",
                        Access.READ_TOPIC,
                        call -> limited(() -> one(call))),
                Route.create(
                        "/topics/{topic}/records",
                        Access.WRITE_TOPIC,
                        call -> call.body(NewRecord.class).writeTo(call.text("topic"), brokers)));
    }

    private <T> Future<T> limited(Supplier<Future<T>> read) {
        if (reads == MAX_READS_AT_ONCE) {
            throw Refusal.Kind.TOO_MANY_REQUESTS.because(
                    "This broker is already reading records for " + reads + " others.", "Try again in a moment.");
        }
        Future<T> reading = read.get();
        reads++;
        return reading.andThen(done -> reads--);
    }

    private Future<Step.Result> read(Call call) {
        Query query = call.body(Query.class);
        TopicInfo topic = brokers.topic(call.text("topic"));
        From from = Objects.requireNonNullElse(query.from(), From.END);
        var options = new Step.Wish(
                topic.name(),
                from == From.END,
                from == From.LIVE,
                Search.of(query.search(), query.searchIn()),
                Call.positive("limit", query.limit(), MAX_LIMIT, DEFAULT_LIMIT),
                Call.positive("scanLimit", query.scanLimit(), Integer.MAX_VALUE, DEFAULT_SCAN_LIMIT));
        List<TopicPartition> chosen =
                brokers.partitions(topic.name(), query.partition() == null ? null : List.of(query.partition()));
        String given = query.cursor();
        Future<Cursor> start = given != null
                ? workers.run(() -> Cursor.decode(given, topic))
                : starts(query, from, chosen).map(lows -> cursorAt(topic, chosen, lows, options.limit()));
        return start.compose(cursor -> offsets.ranges(chosen).compose(ranges -> {
            Cursor liveCursor = given == null && from == From.END
                    ? cursorAt(
                            topic,
                            chosen,
                            partition -> ranges.containsKey(partition)
                                    ? ranges.get(partition).end()
                                    : Cursor.Span.AT_END,
                            options.limit())
                    : null;
            List<Integer> silent = new ArrayList<>();
            Cursor fitted = fit(cursor, options, chosen, ranges, silent);
            return new Step(brokers, scanner, options, fitted, warningsOf(silent))
                    .run()
                    .compose(workers.then(step -> step.result(liveCursor)));
        }));
    }

    private Future<ToLongFunction<TopicPartition>> starts(Query query, From from, List<TopicPartition> chosen) {
        return switch (from) {
            case START, END -> Future.succeededFuture(partition -> 0);
            case LIVE -> Future.succeededFuture(partition -> Cursor.Span.AT_END);
            case OFFSET -> Future.succeededFuture(partition -> Call.offset("offset", query.offset()));
            case TIME ->
                offsets.after(chosen, Call.required("timeMs", query.timeMs()))
                        .map(found -> partition -> found.getOrDefault(partition, Cursor.Span.AT_END));
        };
    }

    private Future<Hit.Shown> one(Call call) {
        TopicPartition partition = brokers.partitions(call.text("topic"), List.of(call.integer("partition")))
                .get(0);
        long offset = Call.offset("offset", call.text("offset"));
        Refusal missing = Refusal.notFound(
                partition + " has no record at offset " + offset + ".", "It may have been deleted or compacted away.");
        return offsets.ranges(List.of(partition)).compose(ranges -> {
            OffsetRange range = ranges.get(partition);
            if (range == null) {
                throw Refusal.unavailable("No leader answers for " + partition + ".");
            } else if (offset < range.start() || offset >= range.end()) {
                throw missing;
            }
            var terms = new Scan.Terms(false, Search.EVERYTHING, 1, 1, 1, WHOLE_PAYLOAD_BYTES);
            return scanner.scan(partition.topic(), new Cursor.Span(partition.partition(), offset, offset + 1, 1), terms)
                    .map(scan -> scan.hits().stream()
                            .findFirst()
                            .orElseThrow(() -> missing)
                            .shown());
        });
    }

    private static Cursor cursorAt(
            TopicInfo topic, List<TopicPartition> partitions, ToLongFunction<TopicPartition> low, int window) {
        List<Cursor.Span> spans = partitions.stream()
                .map(partition ->
                        new Cursor.Span(partition.partition(), low.applyAsLong(partition), Long.MAX_VALUE, window))
                .toList();
        return new Cursor(topic.id().toString(), spans, 0, 0, 0);
    }

    /**
     * Moves each span into what its partition holds now. A partition with no leader is named in {@code silent}: a live
     * read keeps its place there, and any other leaves it out.
     */
    private static Cursor fit(
            Cursor cursor,
            Step.Wish options,
            List<TopicPartition> chosen,
            Map<TopicPartition, OffsetRange> ranges,
            List<Integer> silent) {
        Map<Integer, Cursor.Span> spans = new LinkedHashMap<>();
        cursor.spans().forEach(span -> spans.put(span.partition(), span));
        spans.keySet().retainAll(chosen.stream().map(TopicPartition::partition).collect(toSet()));
        if (options.live()) {
            chosen.forEach(partition ->
                    spans.computeIfAbsent(partition.partition(), added -> new Cursor.Span(added, 0, 0, 1)));
        }
        spans.replaceAll((index, span) -> {
            OffsetRange range = ranges.get(new TopicPartition(options.topic(), index));
            boolean atEnd = span.low() == Cursor.Span.AT_END;
            if (range == null || (atEnd && !options.live())) {
                silent.add(index);
                return new Cursor.Span(index, span.low(), span.low(), span.window());
            }
            return new Cursor.Span(
                    index,
                    atEnd ? range.end() : range.clamp(span.low()),
                    options.live() ? range.end() : range.clamp(span.high()),
                    span.window());
        });
        return cursor.withSpans(List.copyOf(spans.values()));
    }

    private static List<String> warningsOf(List<Integer> silent) {
        String named = silent.stream()
                .sorted()
                .limit(NAMED_PARTITIONS)
                .map(String::valueOf)
                .collect(joining(", "));
        String more = silent.size() > NAMED_PARTITIONS ? " and " + (silent.size() - NAMED_PARTITIONS) + " more" : "";
        return silent.isEmpty()
                ? List.of()
                : List.of("These partitions are left out, since no leader answers for them: " + named + more + ".");
    }
}
