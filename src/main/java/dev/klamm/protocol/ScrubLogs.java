package dev.klamm.protocol;

import java.util.List;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * The request by which a broker checks and repairs its logs at once. The first on a connection begins the scrub, and
 * each later one returns its progress. Closing the connection ends it.
 */
public final class ScrubLogs {
    private ScrubLogs() {}

    /**
     * Only the first request of a connection decides what is done.
     *
     * @param topic null for all
     * @param acceptLoss whether to give up the offsets of which no replica has an intact copy
     */
    public record Request(@Nullable String topic, boolean acceptLoss) {}

    /**
     * The progress so far.
     *
     * @param whole once it has ended, whether all that was checked is intact now
     * @param findings once it has ended: the first thousand, and of those what is still damaged first
     */
    public record Response(
            short errorCode, boolean ended, boolean whole, long checkedBytes, long totalBytes, List<Finding> findings) {
        public static Response refusal(Errors error) {
            return new Response(error.code(), true, false, 0, 0, List.of());
        }
    }

    /**
     * One fault.
     *
     * @param partition such as {@code orders-0}, or empty for a whole log directory
     * @param firstOffset -1 if no record is affected, or if it is unknown which are; so is {@code lastOffset}
     * @param outcome {@link #REPAIRED}, {@link #GIVEN_UP}, {@link #COPYING} or {@link #DAMAGED}
     */
    public record Finding(String partition, long firstOffset, long lastOffset, String outcome, String detail) {
        public static final String REPAIRED = "repaired";
        public static final String GIVEN_UP = "given up";
        public static final String COPYING = "copying";
        public static final String DAMAGED = "damaged";

        public boolean isResolved() {
            return outcome.equals(REPAIRED) || outcome.equals(GIVEN_UP);
        }
    }
}
