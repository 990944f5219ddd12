package dev.klamm.api.group;

import static dev.klamm.api.access.ItemLists.concat;
import static dev.klamm.api.access.ItemLists.mapEach;
import static dev.klamm.api.access.ItemLists.removeRefused;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.resource.ResourceType.GROUP;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;

import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.ApiHandler;
import dev.klamm.group.GroupCoordinator;
import dev.klamm.group.common.GroupDescription;
import dev.klamm.group.common.GroupResult;
import dev.klamm.group.common.GroupState;
import dev.klamm.group.common.GroupType;
import dev.klamm.network.RequestContext;
import dev.klamm.security.acl.OperationBits;
import io.vertx.core.Future;
import org.apache.kafka.common.message.DescribeGroupsRequestData;
import org.apache.kafka.common.message.DescribeGroupsResponseData;
import org.apache.kafka.common.message.DescribeGroupsResponseData.DescribedGroup;
import org.apache.kafka.common.message.DescribeGroupsResponseData.DescribedGroupMember;
import org.apache.kafka.common.protocol.Errors;

record DescribeGroupsHandler(GroupCoordinator coordinator)
        implements ApiHandler<DescribeGroupsRequestData, DescribeGroupsResponseData> {
    private static final short FIRST_OF_KAFKA_4 = 6;

    @Override
    public Future<DescribeGroupsResponseData> authorize(
            DescribeGroupsRequestData request,
            AccessContext<DescribeGroupsRequestData, DescribeGroupsResponseData> access) {
        var refused = removeRefused(
                request.groups(),
                id -> access.checkGroup(DESCRIBE, id),
                (id, error) -> new DescribedGroup().setGroupId(id).setErrorCode(error.code()));
        return access.proceed(request).map(response -> {
            for (var group : response.groups()) {
                if (request.includeAuthorizedOperations() && group.errorCode() == 0) {
                    group.setAuthorizedOperations(
                            group.authorizedOperations() & access.rights().operationsOn(GROUP, group.groupId()));
                }
                if (group.protocolType().equals("consumer")) {
                    group.members()
                            .forEach(member -> MemberTopics.conceal(member, topic -> access.isVisible(TOPIC, topic)));
                }
            }
            return response.setGroups(concat(response.groups(), refused));
        });
    }

    @Override
    public Future<DescribeGroupsResponseData> handle(DescribeGroupsRequestData request, RequestContext context) {
        boolean withOperations = request.includeAuthorizedOperations();
        var groups = mapEach(
                request.groups(),
                id -> coordinator.describe(id).map(result -> describe(result, withOperations, context.version())));
        return Future.all(groups).map(all -> new DescribeGroupsResponseData().setGroups(all.list()));
    }

    private static DescribedGroup describe(
            GroupResult<GroupDescription> result, boolean withOperations, short version) {
        GroupDescription group = result.value();
        var described = new DescribedGroup()
                .setGroupId(group.id())
                .setErrorCode(result.error().code());
        if (result.error() != Errors.NONE) {
            return described;
        }
        boolean found = group.state() != GroupState.DEAD && group.type() == GroupType.CLASSIC;
        if (!found && version >= FIRST_OF_KAFKA_4) {
            return described
                    .setGroupState(GroupState.DEAD.wireName())
                    .setErrorCode(Errors.GROUP_ID_NOT_FOUND.code())
                    .setErrorMessage("There is no classic group with this id.");
        }
        if (withOperations) {
            described.setAuthorizedOperations(
                    version >= FIRST_OF_KAFKA_4 ? OperationBits.ON_GROUP : OperationBits.ON_GROUP_IN_KAFKA_3);
        }
        if (!found) {
            return described.setGroupState(GroupState.DEAD.wireName());
        }
        return described
                .setGroupState(group.state().wireName())
                .setProtocolType(group.protocolType())
                .setProtocolData(group.protocol())
                .setMembers(group.members().stream()
                        .map(member -> new DescribedGroupMember()
                                .setMemberId(member.id())
                                .setGroupInstanceId(member.instanceId())
                                .setClientId(member.clientId())
                                .setClientHost(member.clientHost())
                                .setMemberMetadata(member.metadata())
                                .setMemberAssignment(member.assignment()))
                        .toList());
    }
}
