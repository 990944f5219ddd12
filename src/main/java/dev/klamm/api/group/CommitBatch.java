package dev.klamm.api.group;

import static java.util.Objects.requireNonNullElse;

import dev.klamm.group.common.CommittedOffset;
import dev.klamm.metadata.ClusterImage;
import dev.klamm.metadata.TopicInfo;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * The offsets of one commit request. A partition that does not exist, or has too much metadata, is rejected by itself.
 * The others are committed together.
 */
final class CommitBatch {
    static final long DEFAULT_RETENTION = -1;

    private final ClusterImage image;
    private final boolean byTopicId;
    private final int maxMetadataLength;
    private final long nowMs = System.currentTimeMillis();
    private final long expiryTimeMs;
    private final Map<TopicPartition, CommittedOffset> offsets = new LinkedHashMap<>();
    private final List<Consumer<Short>> errorSetters = new ArrayList<>();

    CommitBatch(ClusterImage image, boolean byTopicId, int maxMetadataLength, long retentionMs) {
        this.image = image;
        this.byTopicId = byTopicId;
        this.maxMetadataLength = maxMetadataLength;
        // A client may ask for Long.MAX_VALUE, and the sum must not overflow.
        this.expiryTimeMs = retentionMs == DEFAULT_RETENTION
                ? CommittedOffset.NO_EXPIRY
                : nowMs + Math.min(retentionMs, Long.MAX_VALUE - nowMs);
    }

    @Nullable
    TopicInfo topic(String name, Uuid id) {
        return byTopicId ? image.topic(id) : image.topic(name);
    }

    /** {@code setError} is called if the partition fails, either now or after {@link #submit}. */
    void add(
            @Nullable TopicInfo topic,
            int index,
            long offset,
            int leaderEpoch,
            @Nullable String metadata,
            Consumer<Short> setError) {
        if (topic == null || !topic.partitions().containsKey(index)) {
            setError.accept(
                    (topic == null && byTopicId ? Errors.UNKNOWN_TOPIC_ID : Errors.UNKNOWN_TOPIC_OR_PARTITION).code());
            return;
        }
        errorSetters.add(setError);
        String text = requireNonNullElse(metadata, "");
        if (text.length() > maxMetadataLength) {
            setError.accept(Errors.OFFSET_METADATA_TOO_LARGE.code());
        } else {
            // Empty metadata shares one string, since it stays in memory for as long as the offset does.
            var committed = new CommittedOffset(
                    topic.id(), offset, Math.max(-1, leaderEpoch), text.isEmpty() ? "" : text, nowMs, expiryTimeMs);
            offsets.put(new TopicPartition(topic.name(), index), committed);
        }
    }

    /** Completes with the response once every partition has its outcome. */
    <R> Future<R> submit(R response, Function<Map<TopicPartition, CommittedOffset>, Future<Errors>> commit) {
        if (errorSetters.isEmpty()) {
            return Future.succeededFuture(response);
        }
        return commit.apply(offsets).map(error -> {
            if (error != Errors.NONE) {
                errorSetters.forEach(setError -> setError.accept(error.code()));
            }
            return response;
        });
    }
}
