package dev.klamm.share.session;

import dev.klamm.share.Offer;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.kafka.common.errors.ApiException;
import org.jspecify.annotations.Nullable;

/** The answer to a {@link ShareRequest}. Whoever gets it owns its slices. */
public final class ShareResult {
    /** What one partition has to report. */
    public static final class Partition {
        private @Nullable ApiException fetchError;
        private @Nullable ApiException acknowledgeError;
        private Offer.@Nullable Acquired acquired;

        public @Nullable ApiException fetchError() {
            return fetchError;
        }

        public @Nullable ApiException acknowledgeError() {
            return acknowledgeError;
        }

        public Offer.@Nullable Acquired acquired() {
            return acquired;
        }
    }

    private final Map<PartitionRef, Partition> partitions = new LinkedHashMap<>();
    private final int lockDurationMs;

    ShareResult(int lockDurationMs) {
        this.lockDurationMs = lockDurationMs;
    }

    public int lockDurationMs() {
        return lockDurationMs;
    }

    public Map<PartitionRef, Partition> partitions() {
        return partitions;
    }

    Partition mention(PartitionRef partition) {
        return partitions.computeIfAbsent(partition, any -> new Partition());
    }

    void onFetchFailed(PartitionRef partition, ApiException cause) {
        mention(partition).fetchError = cause;
    }

    void onAcknowledged(PartitionRef partition, @Nullable ApiException refusal) {
        mention(partition).acknowledgeError = refusal;
    }

    void onAcquired(PartitionRef partition, Offer.Acquired acquired) {
        mention(partition).acquired = acquired;
    }
}
