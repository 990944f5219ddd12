package dev.klamm.transaction;

import dev.klamm.metrics.Counter;
import dev.klamm.metrics.Metrics;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The metrics of all of one coordinator's shards. */
final class TransactionMeters {
    private final AtomicLong ids = new AtomicLong();
    private final AtomicLong ongoing = new AtomicLong();
    private final AtomicLong ending = new AtomicLong();
    private final Counter committed;
    private final Counter aborted;
    private final Counter timedOut;
    private final Counter markerRetries;

    TransactionMeters(Metrics metrics) {
        metrics.gauge("klamm_transactional_ids", "Transactional ids that this broker coordinates.", ids::get);
        String open = "Transactions that take writes (ongoing), or whose markers are being written (ending).";
        metrics.gauge("klamm_transactions_open", open, ongoing::get, "phase", "ongoing");
        metrics.gauge("klamm_transactions_open", open, ending::get, "phase", "ending");
        String ended = "Transactions whose markers are all written.";
        committed = metrics.counter("klamm_transactions_total", ended, "outcome", "committed");
        aborted = metrics.counter("klamm_transactions_total", ended, "outcome", "aborted");
        timedOut = metrics.counter("klamm_transaction_timeouts_total", "Transactions aborted for taking too long.");
        markerRetries = metrics.counter("klamm_transaction_marker_retries_total", "Markers that were sent again.");
    }

    void onChange(@Nullable TransactionMetadata before, @Nullable TransactionMetadata after) {
        addToGauges(before, -1);
        addToGauges(after, 1);
    }

    void onCompleted(TransactionPhase outcome) {
        (outcome == TransactionPhase.COMPLETE_COMMIT ? committed : aborted).increment();
    }

    void onTimeout() {
        timedOut.increment();
    }

    void onMarkerRetry() {
        markerRetries.increment();
    }

    private void addToGauges(@Nullable TransactionMetadata transaction, int change) {
        if (transaction != null) {
            ids.addAndGet(change);
            if (transaction.phase().isUnfinished()) {
                (transaction.phase().isEnding() ? ending : ongoing).addAndGet(change);
            }
        }
    }
}
