package dev.klamm.dashboard.records;

import dev.klamm.http.HttpError;
import dev.klamm.json.JsonMapper;
import dev.klamm.metadata.TopicInfo;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.json.DecodeException;
import io.vertx.core.json.JsonObject;
import java.util.Base64;
import java.util.List;

/**
 * The position of a read, which the caller passes back with the next request.
 *
 * @param spans what is left of each partition, least recently scanned first
 * @param sinceBound the records scanned since the read last stopped at its scan limit
 */
record ReadCursor(String topicId, List<Span> spans, long scannedRecords, long scannedBytes, long sinceBound) {
    /**
     * The offsets from {@code low} to {@code high}, exclusive.
     *
     * @param window how many offsets a backward scan tries to take at once
     */
    record Span(int partition, long low, long high, long window) {
        /** For {@code low}: the partition's end at the time that its leader first responds. */
        static final long AT_END = -1;

        boolean isEmpty() {
            return low == AT_END || low >= high;
        }
    }

    ReadCursor withSpans(List<Span> others) {
        return new ReadCursor(topicId, others, scannedRecords, scannedBytes, sinceBound);
    }

    long remainingRecords() {
        return spans.stream()
                .filter(span -> !span.isEmpty())
                .mapToLong(span -> span.high() - span.low())
                .sum();
    }

    /**
     * Skips all but about the last {@code kept} offsets. Each partition keeps its share, rounded up, so that a busy one
     * does not hide the newest record of a quiet one.
     */
    ReadCursor skipToLast(int kept) {
        long total = remainingRecords();
        if (total <= kept) {
            return this;
        }
        return withSpans(spans.stream()
                .map(span -> {
                    long share = (long) Math.ceil((double) (span.high() - span.low()) * kept / total);
                    return span.isEmpty()
                            ? span
                            : new Span(span.partition(), span.high() - share, span.high(), span.window());
                })
                .toList());
    }

    String encode() {
        return Base64.getUrlEncoder()
                .withoutPadding()
                .encodeToString(JsonMapper.write(this).toBuffer().getBytes());
    }

    static ReadCursor decode(String text, TopicInfo topic) {
        ReadCursor cursor;
        try {
            cursor = JsonMapper.read(
                    new JsonObject(Buffer.buffer(Base64.getUrlDecoder().decode(text))), ReadCursor.class);
        } catch (IllegalArgumentException | DecodeException malformed) {
            throw HttpError.badRequest("The cursor is not one that a broker gave.", "Start again without it.");
        }
        if (!cursor.topicId.equals(topic.id().toString())) {
            throw HttpError.Kind.CONFLICT.because(
                    "The cursor is from another topic, or one that has since been deleted.", "Start again without it.");
        }
        return cursor;
    }
}
