package dev.klamm.share;

import dev.klamm.log.io.LogSlice;
import dev.klamm.share.delivery.AcquiredRange;
import java.util.List;
import org.apache.kafka.common.errors.ApiException;

/** A share partition's answer to a {@link Demand}. */
public sealed interface Offer {
    /** The fetcher becomes the owner of the slice. If {@code alone}, the response must get no further records. */
    record Acquired(LogSlice batches, List<AcquiredRange> ranges, boolean alone) implements Offer {}

    /** There is nothing now. The fetcher waits in the partition's queue. */
    record Nothing() implements Offer {}

    /** About so many bytes are available. The fetcher is told when that changes. */
    record Measured(int sizeBytes) implements Offer {}

    /** The next records need a response that has no others yet. */
    record Deferred() implements Offer {}

    record Refused(ApiException cause) implements Offer {}
}
