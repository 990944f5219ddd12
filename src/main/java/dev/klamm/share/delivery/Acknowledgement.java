package dev.klamm.share.delivery;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One of a request's acknowledgement batches, as the client sent it.
 *
 * @param types one for all offsets, or one for each
 */
public record Acknowledgement(long firstOffset, long lastOffset, List<Byte> types) {
    public static final byte GAP = 0;
    public static final byte ACCEPT = 1;
    public static final byte RELEASE = 2;
    public static final byte REJECT = 3;
    public static final byte RENEW = 4;

    /** Why a partition's batches are malformed, or null. */
    public static @Nullable String flawIn(List<Acknowledgement> batches, boolean announcesRenewal) {
        long previousLast = 0;
        for (Acknowledgement batch : batches) {
            if (batch.firstOffset < previousLast || batch.lastOffset < batch.firstOffset) {
                return "Acknowledgements must be in the order of their offsets, and must not overlap.";
            }
            if (batch.types.isEmpty()
                    || (batch.types.size() > 1 && batch.types.size() - 1 != batch.lastOffset - batch.firstOffset)) {
                return "An acknowledgement batch needs one type, or one for each offset.";
            }
            for (byte type : batch.types) {
                if (type < GAP || type > (announcesRenewal ? RENEW : REJECT)) {
                    return type == RENEW
                            ? "A renewal needs IsRenewAck."
                            : "No acknowledgement has the type " + type + ".";
                }
            }
            previousLast = batch.lastOffset;
        }
        return null;
    }

    byte typeAt(long offset) {
        return types.get(types.size() == 1 ? 0 : (int) (offset - firstOffset));
    }

    /** The last offset, up to the limit, to which the type at this offset continues. */
    long endOfType(long offset, long limit) {
        long last = types.size() == 1 ? limit : offset;
        while (last < limit && typeAt(last + 1) == typeAt(offset)) {
            last++;
        }
        return last;
    }
}
