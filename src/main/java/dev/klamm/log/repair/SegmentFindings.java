package dev.klamm.log.repair;

import dev.klamm.log.files.OffsetSpan;
import dev.klamm.log.segment.Segment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a check of one segment has found.
 *
 * @param sizeBytes how far it has read
 * @param holes in order
 * @param otherFault what else calls for a rewrite, which then needs no other replica; or null
 */
public record SegmentFindings(
        Segment segment,
        int sizeBytes,
        List<Hole> holes,
        @Nullable String otherFault) {
    /**
     * Damaged or missing bytes between two intact batches.
     *
     * @param offsets those between the two batches. If there are none, the bytes are in excess.
     */
    public record Hole(int startPosition, int endPosition, OffsetSpan offsets, String fault) {}

    public boolean isIntact() {
        return holes.isEmpty() && otherFault == null;
    }

    public List<OffsetSpan> lacking() {
        return holes.stream().map(Hole::offsets).filter(span -> !span.isEmpty()).toList();
    }

    /** The first fault, with its place. */
    public String describe() {
        if (holes.isEmpty()) {
            return segment.path() + " " + otherFault;
        }
        Hole first = holes.get(0);
        return segment.path() + " is damaged at byte " + first.startPosition() + ": " + first.fault();
    }
}
