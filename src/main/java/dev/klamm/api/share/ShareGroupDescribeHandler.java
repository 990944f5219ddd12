package dev.klamm.api.share;

import static dev.klamm.api.access.ItemLists.concat;
import static dev.klamm.api.access.ItemLists.mapEach;
import static dev.klamm.api.access.ItemLists.removeRefused;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.resource.ResourceType.GROUP;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;

import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.ApiHandler;
import dev.klamm.group.ShareGroupCoordinator;
import dev.klamm.group.share.ShareGroupDescriptions;
import dev.klamm.network.RequestContext;
import dev.klamm.security.acl.OperationBits;
import io.vertx.core.Future;
import java.util.stream.Stream;
import org.apache.kafka.common.message.ShareGroupDescribeRequestData;
import org.apache.kafka.common.message.ShareGroupDescribeResponseData;
import org.apache.kafka.common.message.ShareGroupDescribeResponseData.DescribedGroup;
import org.apache.kafka.common.protocol.Errors;

record ShareGroupDescribeHandler(ShareGroupCoordinator coordinator)
        implements ApiHandler<ShareGroupDescribeRequestData, ShareGroupDescribeResponseData> {
    @Override
    public Future<ShareGroupDescribeResponseData> authorize(
            ShareGroupDescribeRequestData request,
            AccessContext<ShareGroupDescribeRequestData, ShareGroupDescribeResponseData> access) {
        var refused = removeRefused(
                request.groupIds(),
                id -> access.checkGroup(DESCRIBE, id),
                (id, error) -> ShareGroupDescriptions.refusal(id, error, error.message()));
        return access.proceed(request)
                .map(response -> response.setGroups(
                        concat(mapEach(response.groups(), group -> limitToRights(group, request, access)), refused)));
    }

    @Override
    public Future<ShareGroupDescribeResponseData> handle(
            ShareGroupDescribeRequestData request, RequestContext context) {
        var groups = request.groupIds().stream()
                .distinct()
                .map(id -> coordinator
                        .describe(id)
                        .map(group -> request.includeAuthorizedOperations() && group.errorCode() == 0
                                ? group.setAuthorizedOperations(OperationBits.ON_GROUP)
                                : group))
                .toList();
        return Future.all(groups).map(all -> new ShareGroupDescribeResponseData().setGroups(all.list()));
    }

    private static DescribedGroup limitToRights(
            DescribedGroup group, ShareGroupDescribeRequestData request, AccessContext<?, ?> access) {
        Stream<String> topics = group.members().stream()
                .flatMap(member -> Stream.concat(
                        member.subscribedTopicNames().stream(),
                        member.assignment().topicPartitions().stream().map(topic -> topic.topicName())));
        if (!topics.distinct().allMatch(topic -> access.may(DESCRIBE, TOPIC, topic))) {
            return ShareGroupDescriptions.refusal(
                    group.groupId(),
                    Errors.TOPIC_AUTHORIZATION_FAILED,
                    "The group reads topics that you may not describe.");
        }
        return request.includeAuthorizedOperations() && group.errorCode() == 0
                ? group.setAuthorizedOperations(access.rights().operationsOn(GROUP, group.groupId()))
                : group;
    }
}
