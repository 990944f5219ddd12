package dev.klamm.api.group;

import static dev.klamm.api.access.ItemLists.concat;
import static dev.klamm.api.access.ItemLists.mapEach;
import static dev.klamm.api.access.ItemLists.removeRefused;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.protocol.Errors.TOPIC_AUTHORIZATION_FAILED;
import static org.apache.kafka.common.resource.ResourceType.GROUP;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;

import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.ApiHandler;
import dev.klamm.group.GroupCoordinator;
import dev.klamm.network.RequestContext;
import dev.klamm.security.acl.OperationBits;
import io.vertx.core.Future;
import org.apache.kafka.common.message.ConsumerGroupDescribeRequestData;
import org.apache.kafka.common.message.ConsumerGroupDescribeResponseData;
import org.apache.kafka.common.message.ConsumerGroupDescribeResponseData.DescribedGroup;
import org.apache.kafka.common.protocol.Errors;

record ConsumerGroupDescribeHandler(GroupCoordinator coordinator)
        implements ApiHandler<ConsumerGroupDescribeRequestData, ConsumerGroupDescribeResponseData> {
    @Override
    public Future<ConsumerGroupDescribeResponseData> authorize(
            ConsumerGroupDescribeRequestData request,
            AccessContext<ConsumerGroupDescribeRequestData, ConsumerGroupDescribeResponseData> access) {
        var refused = removeRefused(
                request.groupIds(), id -> access.checkGroup(DESCRIBE, id), ConsumerGroupDescribeHandler::refusal);
        return access.proceed(request)
                .map(response -> response.setGroups(concat(
                        mapEach(response.groups(), group -> {
                            if (!group.members().stream()
                                    .flatMap(MemberTopics::of)
                                    .distinct()
                                    .allMatch(topic -> access.may(DESCRIBE, TOPIC, topic))) {
                                return refusal(group.groupId(), TOPIC_AUTHORIZATION_FAILED)
                                        .setErrorMessage("The group reads topics that you may not describe.");
                            }
                            return request.includeAuthorizedOperations() && group.errorCode() == 0
                                    ? group.setAuthorizedOperations(
                                            access.rights().operationsOn(GROUP, group.groupId()))
                                    : group;
                        }),
                        refused)));
    }

    private static DescribedGroup refusal(String id, Errors error) {
        return new DescribedGroup().setGroupId(id).setErrorCode(error.code());
    }

    @Override
    public Future<ConsumerGroupDescribeResponseData> handle(
            ConsumerGroupDescribeRequestData request, RequestContext context) {
        var groups = request.groupIds().stream()
                .map(id -> coordinator
                        .describeConsumers(id)
                        .map(group -> request.includeAuthorizedOperations() && group.errorCode() == 0
                                ? group.setAuthorizedOperations(OperationBits.ON_GROUP)
                                : group))
                .toList();
        return Future.all(groups).map(all -> new ConsumerGroupDescribeResponseData().setGroups(all.list()));
    }
}
