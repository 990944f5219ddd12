package dev.klamm.api.group;

import static java.util.Objects.requireNonNullElse;

import dev.klamm.group.Caller;
import dev.klamm.group.CommittedOffset;
import dev.klamm.group.GroupCoordinator;
import dev.klamm.metadata.ClusterImage;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.network.RequestContext;
import dev.klamm.network.RequestHandler;
import dev.klamm.protocol.Api;
import dev.klamm.protocol.Apis;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestPartition;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestTopic;
import org.apache.kafka.common.message.OffsetCommitResponseData;
import org.apache.kafka.common.message.OffsetCommitResponseData.OffsetCommitResponsePartition;
import org.apache.kafka.common.message.OffsetCommitResponseData.OffsetCommitResponseTopic;
import org.apache.kafka.common.protocol.Errors;

/** A partition that does not exist, or has too much metadata, is refused alone. The others share one outcome. */
record OffsetCommitHandler(GroupCoordinator coordinator, MetadataCache metadata, int maxMetadataLength)
        implements RequestHandler<OffsetCommitRequestData, OffsetCommitResponseData> {
    private static final long DEFAULT_RETENTION = -1;

    @Override
    public Api<OffsetCommitRequestData, OffsetCommitResponseData> api() {
        return Apis.OFFSET_COMMIT;
    }

    @Override
    public Future<OffsetCommitResponseData> handle(OffsetCommitRequestData request, RequestContext context) {
        ClusterImage image = metadata.image();
        long nowMs = System.currentTimeMillis();
        long expiryTimeMs = expiryTimeMs(nowMs, request.retentionTimeMs());
        var response = new OffsetCommitResponseData();
        Map<TopicPartition, CommittedOffset> offsets = new LinkedHashMap<>();
        List<OffsetCommitResponsePartition> known = new ArrayList<>();
        for (OffsetCommitRequestTopic topic : request.topics()) {
            var topicResult = new OffsetCommitResponseTopic().setName(topic.name());
            response.topics().add(topicResult);
            for (OffsetCommitRequestPartition partition : topic.partitions()) {
                var result = new OffsetCommitResponsePartition().setPartitionIndex(partition.partitionIndex());
                topicResult.partitions().add(result);
                if (image.partition(topic.name(), partition.partitionIndex()) == null) {
                    result.setErrorCode(Errors.UNKNOWN_TOPIC_OR_PARTITION.code());
                    continue;
                }
                known.add(result);
                String note = requireNonNullElse(partition.committedMetadata(), "");
                if (note.length() > maxMetadataLength) {
                    result.setErrorCode(Errors.OFFSET_METADATA_TOO_LARGE.code());
                } else {
                    int leaderEpoch = Math.max(-1, partition.committedLeaderEpoch());
                    offsets.put(
                            new TopicPartition(topic.name(), partition.partitionIndex()),
                            new CommittedOffset(partition.committedOffset(), leaderEpoch, note, nowMs, expiryTimeMs));
                }
            }
        }
        if (known.isEmpty()) {
            return Future.succeededFuture(response);
        }
        var caller = new Caller(request.memberId(), request.groupInstanceId(), request.generationIdOrMemberEpoch());
        return coordinator.commit(request.groupId(), caller, offsets).map(error -> {
            if (error != Errors.NONE) {
                known.forEach(result -> result.setErrorCode(error.code()));
            }
            return response;
        });
    }

    /** A client may ask for the longest retention there is, which must not wrap around into the past. */
    private static long expiryTimeMs(long nowMs, long retentionMs) {
        return retentionMs == DEFAULT_RETENTION
                ? CommittedOffset.NO_EXPIRY
                : nowMs + Math.min(retentionMs, Long.MAX_VALUE - nowMs);
    }
}
