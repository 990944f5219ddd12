package dev.klamm.api.share;

import static dev.klamm.api.share.ShareExchange.codeOf;
import static dev.klamm.api.share.ShareExchange.messageOf;

import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.ApiHandler;
import dev.klamm.api.access.ItemLists;
import dev.klamm.network.RequestContext;
import dev.klamm.share.delivery.Acknowledgement;
import dev.klamm.share.session.PartitionRef;
import dev.klamm.share.session.ReadRights;
import dev.klamm.share.session.ShareRequest;
import dev.klamm.share.session.ShareResult;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.message.ShareAcknowledgeRequestData;
import org.apache.kafka.common.message.ShareAcknowledgeResponseData;
import org.apache.kafka.common.message.ShareAcknowledgeResponseData.PartitionData;
import org.apache.kafka.common.message.ShareAcknowledgeResponseData.ShareAcknowledgeTopicResponse;
import org.jspecify.annotations.Nullable;

/** Acknowledges records for a member of a share group, and may close its session. */
record ShareAcknowledgeHandler(ShareExchange exchange)
        implements ApiHandler<ShareAcknowledgeRequestData, ShareAcknowledgeResponseData> {
    @Override
    public Future<ShareAcknowledgeResponseData> authorize(
            ShareAcknowledgeRequestData request,
            AccessContext<ShareAcknowledgeRequestData, ShareAcknowledgeResponseData> access) {
        return serve(request, access.context(), access);
    }

    @Override
    public Future<ShareAcknowledgeResponseData> handle(ShareAcknowledgeRequestData request, RequestContext context) {
        return serve(request, context, null);
    }

    private Future<ShareAcknowledgeResponseData> serve(
            ShareAcknowledgeRequestData request, RequestContext context, @Nullable AccessContext<?, ?> access) {
        return exchange.serve(request.groupId(), request.memberId(), context, access, rights -> read(request, rights))
                .transform(outcome -> Future.succeededFuture(
                        outcome.succeeded()
                                ? describe(outcome.result(), context)
                                : new ShareAcknowledgeResponseData()
                                        .setErrorCode(codeOf(outcome.cause()))
                                        .setErrorMessage(messageOf(outcome.cause()))));
    }

    private static ShareRequest read(ShareAcknowledgeRequestData request, ReadRights rights) {
        Map<PartitionRef, List<Acknowledgement>> partitions = new LinkedHashMap<>();
        request.topics()
                .forEach(topic -> topic.partitions()
                        .forEach(partition -> partitions
                                .computeIfAbsent(
                                        new PartitionRef(topic.topicId(), partition.partitionIndex()),
                                        any -> new ArrayList<>())
                                .addAll(ItemLists.mapEach(
                                        partition.acknowledgementBatches(),
                                        batch -> new Acknowledgement(
                                                batch.firstOffset(), batch.lastOffset(), batch.acknowledgeTypes())))));
        return new ShareRequest(
                request.groupId(),
                request.memberId(),
                request.shareSessionEpoch(),
                partitions,
                request.isRenewAck(),
                rights,
                null);
    }

    private ShareAcknowledgeResponseData describe(ShareResult result, RequestContext context) {
        var response = new ShareAcknowledgeResponseData().setAcquisitionLockTimeoutMs(result.lockDurationMs());
        result.partitions().forEach((ref, outcome) -> {
            var partition = new PartitionData()
                    .setPartitionIndex(ref.index())
                    .setErrorCode(codeOf(outcome.acknowledgeError()))
                    .setErrorMessage(messageOf(outcome.acknowledgeError()));
            if (ShareExchange.pointsElsewhere(outcome.acknowledgeError())) {
                partition.currentLeader().setLeaderId(-1).setLeaderEpoch(-1);
                exchange.leaderOf(ref, context).ifPresent(hint -> hint.addTo(partition, response));
            }
            ShareAcknowledgeTopicResponse topic = response.responses().find(ref.topicId());
            if (topic == null) {
                topic = new ShareAcknowledgeTopicResponse().setTopicId(ref.topicId());
                response.responses().add(topic);
            }
            topic.partitions().add(partition);
        });
        return response;
    }
}
