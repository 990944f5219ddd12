package dev.klamm.log;

import java.util.List;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.errors.InvalidTimestampException;

/** A refusal of a batch that names the records at fault, as a produce response can from version 8 on. */
public sealed interface RecordFaults {
    record Fault(int batchIndex, String message) {}

    /** In the order of the batch. Of very many, only the first. */
    List<Fault> faults();

    /** At least one record's time lies outside the topic's limits. */
    final class BadTimestamps extends InvalidTimestampException implements RecordFaults {
        private static final long serialVersionUID = 1L;
        private final transient List<Fault> faults;

        BadTimestamps(List<Fault> faults) {
            super(summary(faults));
            this.faults = List.copyOf(faults);
        }

        @Override
        public List<Fault> faults() {
            return faults;
        }
    }

    /** Records that are at fault in some other way. */
    final class BadRecords extends InvalidRecordException implements RecordFaults {
        private static final long serialVersionUID = 1L;
        private final transient List<Fault> faults;

        BadRecords(List<Fault> faults) {
            super(summary(faults));
            this.faults = List.copyOf(faults);
        }

        @Override
        public List<Fault> faults() {
            return faults;
        }
    }

    private static String summary(List<Fault> faults) {
        Fault first = faults.get(0);
        return "The whole batch was refused, first for its record " + first.batchIndex() + ". " + first.message();
    }
}
