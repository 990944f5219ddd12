package dev.klamm.log.files;

import static java.util.stream.Collectors.joining;

import java.util.List;

/** The offsets from the start up to but excluding the end. */
public record OffsetSpan(long startOffset, long endOffset) {
    private static final int MAX_NAMED = 5;

    /** Such as "offset 4, offsets 10 to 19". It names only the first few. */
    public static String inWords(List<OffsetSpan> spans) {
        String named = spans.stream().limit(MAX_NAMED).map(OffsetSpan::toString).collect(joining(", "));
        return spans.size() > MAX_NAMED ? named + " and " + (spans.size() - MAX_NAMED) + " more places" : named;
    }

    public boolean isEmpty() {
        return startOffset >= endOffset;
    }

    /** The part at or past the offset. */
    public OffsetSpan from(long offset) {
        return new OffsetSpan(Math.max(startOffset, offset), endOffset);
    }

    @Override
    public String toString() {
        return endOffset - startOffset == 1
                ? "offset " + startOffset
                : "offsets " + startOffset + " to " + (endOffset - 1);
    }
}
