package dev.klamm.dashboard.records;

import dev.klamm.dashboard.Workers;
import dev.klamm.dashboard.wire.Brokers;
import io.vertx.core.Future;
import org.apache.kafka.common.TopicPartition;

/** Takes one look at a partition, from either end of a span. Every scan makes the span shorter. */
record Scanner(Brokers brokers, Workers workers) {
    private static final int WINDOW_GROWTH = 4;

    Future<Scan> scan(String topic, Cursor.Span span, Scan.Terms terms) {
        var partition = new TopicPartition(topic, span.partition());
        if (terms.backwards()) {
            return scanBack(
                    partition,
                    span,
                    terms,
                    Math.max(1, Math.min(Math.min(span.window(), terms.maxRecords()), span.high() - span.low())));
        }
        return read(partition, terms, span.low(), span.high())
                .compose(workers.then(reader -> reader.result(
                        new Cursor.Span(span.partition(), reader.reached(), span.high(), span.window()))));
    }

    /**
     * A log can be fetched only forwards, so this guesses how far back one fetch may start and still reach the end. A
     * window of one always does.
     */
    private Future<Scan> scanBack(TopicPartition partition, Cursor.Span span, Scan.Terms terms, long window) {
        long from = span.high() - window;
        return read(partition, terms, from, span.high()).compose(reader -> {
            if (reader.reached() < span.high() && window > 1) {
                return scanBack(partition, span, terms, Math.max(1, Math.min(window / 2, reader.reached() - from)));
            }
            boolean hadRoom = reader.keptFrom() == from && reader.bytes() < terms.fetchBytes() / WINDOW_GROWTH;
            long next = hadRoom ? Math.min(window, Long.MAX_VALUE / WINDOW_GROWTH) * WINDOW_GROWTH : window;
            return workers.run(
                    () -> reader.result(new Cursor.Span(span.partition(), span.low(), reader.keptFrom(), next)));
        });
    }

    private Future<BatchReader> read(TopicPartition partition, Scan.Terms terms, long from, long until) {
        return new Fetcher(brokers, partition, from, until, terms.fetchBytes())
                .fetch()
                .compose(workers.then(new BatchReader(partition, terms, from, until)::read));
    }
}
