package dev.klamm.api.share;

import static dev.klamm.api.share.ShareExchange.codeOf;
import static dev.klamm.api.share.ShareExchange.messageOf;

import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.ApiHandler;
import dev.klamm.config.Settings;
import dev.klamm.metadata.TopicInfo;
import dev.klamm.metrics.ClientTraffic;
import dev.klamm.metrics.TopicTraffic;
import dev.klamm.network.RequestContext;
import dev.klamm.network.SliceRecords;
import dev.klamm.share.Offer;
import dev.klamm.share.delivery.Acknowledgement;
import dev.klamm.share.delivery.AcquiredRange;
import dev.klamm.share.delivery.Acquisition;
import dev.klamm.share.session.PartitionRef;
import dev.klamm.share.session.ReadRights;
import dev.klamm.share.session.ShareRequest;
import dev.klamm.share.session.ShareResult;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.message.ShareFetchRequestData;
import org.apache.kafka.common.message.ShareFetchResponseData;
import org.apache.kafka.common.message.ShareFetchResponseData.AcquiredRecords;
import org.apache.kafka.common.message.ShareFetchResponseData.PartitionData;
import org.apache.kafka.common.message.ShareFetchResponseData.ShareFetchableTopicResponse;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.jspecify.annotations.Nullable;

/** Acknowledges records for a member of a share group, and acquires more. */
record ShareFetchHandler(ShareExchange exchange, TopicTraffic traffic)
        implements ApiHandler<ShareFetchRequestData, ShareFetchResponseData> {
    private static final byte BATCH_OPTIMIZED = 0;
    private static final byte RECORD_LIMIT = 1;

    @Override
    public Future<ShareFetchResponseData> authorize(
            ShareFetchRequestData request, AccessContext<ShareFetchRequestData, ShareFetchResponseData> access) {
        return serve(request, access.context(), access);
    }

    @Override
    public Future<ShareFetchResponseData> handle(ShareFetchRequestData request, RequestContext context) {
        return serve(request, context, null);
    }

    private Future<ShareFetchResponseData> serve(
            ShareFetchRequestData request, RequestContext context, @Nullable AccessContext<?, ?> access) {
        String flaw = flawIn(request);
        Future<ShareResult> result = flaw != null
                ? ShareExchange.invalid(flaw)
                : exchange.serve(
                        request.groupId(),
                        request.memberId(),
                        context,
                        access,
                        rights -> read(request, context, rights));
        return result.transform(outcome -> Future.succeededFuture(
                outcome.succeeded()
                        ? describe(outcome.result(), context)
                        : new ShareFetchResponseData()
                                .setErrorCode(codeOf(outcome.cause()))
                                .setErrorMessage(messageOf(outcome.cause()))));
    }

    private static @Nullable String flawIn(ShareFetchRequestData request) {
        if (request.shareAcquireMode() != BATCH_OPTIMIZED && request.shareAcquireMode() != RECORD_LIMIT) {
            return "No acquire mode has the number " + request.shareAcquireMode() + ".";
        }
        boolean fetches = (request.maxWaitMs() | request.minBytes() | request.maxBytes() | request.maxRecords()) != 0;
        return request.isRenewAck() && fetches
                ? "With IsRenewAck, MaxWaitMs, MinBytes, MaxBytes and MaxRecords must be 0."
                : null;
    }

    /** A throttled fetch acquires nothing, since its client would hold the records unread while their locks run. */
    private ShareRequest read(ShareFetchRequestData request, RequestContext context, ReadRights rights) {
        Map<PartitionRef, List<Acknowledgement>> partitions = new LinkedHashMap<>();
        for (var topic : request.topics()) {
            for (var partition : topic.partitions()) {
                var batches = partitions.computeIfAbsent(
                        new PartitionRef(topic.topicId(), partition.partitionIndex()), any -> new ArrayList<>());
                partition
                        .acknowledgementBatches()
                        .forEach(batch -> batches.add(new Acknowledgement(
                                batch.firstOffset(), batch.lastOffset(), batch.acknowledgeTypes())));
            }
        }
        List<PartitionRef> forgotten = new ArrayList<>();
        for (var topic : request.forgottenTopicsData()) {
            topic.partitions().forEach(index -> forgotten.add(new PartitionRef(topic.topicId(), index)));
        }
        var fetch = new ShareRequest.Fetch(
                forgotten,
                request.maxWaitMs(),
                request.minBytes(),
                context.isThrottled()
                        ? 0
                        : Math.min(request.maxBytes(), exchange.config().get(Settings.FETCH_MAX_BYTES)),
                new Acquisition.Limits(
                        request.maxRecords(), request.batchSize(), request.shareAcquireMode() == RECORD_LIMIT));
        return new ShareRequest(
                request.groupId(),
                request.memberId(),
                request.shareSessionEpoch(),
                partitions,
                request.isRenewAck(),
                rights,
                fetch);
    }

    private ShareFetchResponseData describe(ShareResult result, RequestContext context) {
        var response = new ShareFetchResponseData().setAcquisitionLockTimeoutMs(result.lockDurationMs());
        result.partitions().forEach((ref, outcome) -> {
            var partition = new PartitionData()
                    .setPartitionIndex(ref.index())
                    .setErrorCode(codeOf(outcome.fetchError()))
                    .setErrorMessage(messageOf(outcome.fetchError()))
                    .setAcknowledgeErrorCode(codeOf(outcome.acknowledgeError()))
                    .setAcknowledgeErrorMessage(messageOf(outcome.acknowledgeError()))
                    .setRecords(MemoryRecords.EMPTY);
            Offer.Acquired acquired = outcome.acquired();
            if (acquired != null) {
                addRecords(acquired, partition);
                count(ref, acquired.batches().sizeBytes(), context);
            }
            if (ShareExchange.pointsElsewhere(outcome.fetchError())
                    || ShareExchange.pointsElsewhere(outcome.acknowledgeError())) {
                partition.currentLeader().setLeaderId(-1).setLeaderEpoch(-1);
                exchange.leaderOf(ref, context).ifPresent(hint -> hint.addTo(partition, response));
            }
            ShareFetchableTopicResponse topic = response.responses().find(ref.topicId());
            if (topic == null) {
                topic = new ShareFetchableTopicResponse().setTopicId(ref.topicId());
                response.responses().add(topic);
            }
            topic.partitions().add(partition);
        });
        return response;
    }

    private static void addRecords(Offer.Acquired acquired, PartitionData partition) {
        partition.setRecords(
                new SliceRecords(acquired.batches(), acquired.batches().sizeBytes()));
        for (AcquiredRange range : acquired.ranges()) {
            partition
                    .acquiredRecords()
                    .add(new AcquiredRecords()
                            .setFirstOffset(range.firstOffset())
                            .setLastOffset(range.lastOffset())
                            .setDeliveryCount(range.deliveryCount()));
        }
    }

    private void count(PartitionRef partition, int sizeBytes, RequestContext context) {
        ClientTraffic.Counts client = context.connection().trafficOf(context.clientId());
        TopicInfo topic = exchange.metadata().image().topic(partition.topicId());
        if (client != null && topic != null) {
            traffic.onFetched(topic.name(), sizeBytes);
            client.bytesOut().add(sizeBytes);
        }
    }
}
