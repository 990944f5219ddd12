package dev.klamm.coordinator;

import java.util.List;
import org.apache.kafka.common.protocol.Errors;

/** Where a {@link CoordinatorShard} stores its records. */
public interface CoordinatorWriter {
    interface Completion {
        /**
         * With {@code NONE} the records are committed. With any other error they never will be, or else the shard has
         * been unloaded, so a shard that goes on serving always knows what its log holds.
         */
        void onDone(Errors error, Now now);
    }

    /**
     * Stores all of the records or none. Writes complete in the order in which they were made. The errors are those
     * that a coordinator gives its clients, and {@code MESSAGE_TOO_LARGE}, which each request reports in its own way.
     */
    void write(List<CoordinatorRecord> records, Completion completion);

    /**
     * As {@link #write}, for records that count only if the producer's transaction commits. To be called within {@link
     * CoordinatorRuntime#runInTransaction}. If its verification has lapsed since, the error is {@code
     * COORDINATOR_NOT_AVAILABLE}, so that the producer retries.
     */
    void writeInTransaction(
            long producerId, short producerEpoch, List<CoordinatorRecord> records, Completion completion);
}
