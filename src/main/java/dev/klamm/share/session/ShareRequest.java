package dev.klamm.share.session;

import dev.klamm.share.delivery.Acknowledgement;
import dev.klamm.share.delivery.Acquisition;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A ShareFetch or a ShareAcknowledge.
 *
 * @param partitions those that it names, each with its acknowledgements, which may be none
 * @param fetch null for a ShareAcknowledge
 */
public record ShareRequest(
        String groupId,
        String memberId,
        int sessionEpoch,
        Map<PartitionRef, List<Acknowledgement>> partitions,
        boolean announcesRenewal,
        ReadRights rights,
        @Nullable Fetch fetch) {
    public static final int OPENING_EPOCH = 0;
    public static final int CLOSING_EPOCH = -1;

    /** With no room for records or bytes, it only changes the session. */
    public record Fetch(
            List<PartitionRef> forgotten, int maxWaitMs, int minBytes, int maxBytes, Acquisition.Limits limits) {
        boolean wantsRecords() {
            return maxBytes > 0 && limits.maxRecords() > 0;
        }
    }
}
