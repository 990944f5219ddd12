package dev.klamm.api.access;

import static dev.klamm.api.access.Pieces.each;
import static dev.klamm.api.access.Pieces.joined;
import static dev.klamm.api.access.Pieces.takeOut;
import static io.vertx.core.Future.succeededFuture;
import static org.apache.kafka.common.acl.AclOperation.CLUSTER_ACTION;
import static org.apache.kafka.common.acl.AclOperation.DELETE;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.apache.kafka.common.protocol.Errors.CLUSTER_AUTHORIZATION_FAILED;
import static org.apache.kafka.common.protocol.Errors.GROUP_AUTHORIZATION_FAILED;
import static org.apache.kafka.common.protocol.Errors.TOPIC_AUTHORIZATION_FAILED;
import static org.apache.kafka.common.resource.ResourceType.GROUP;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;

import dev.klamm.protocol.Apis;
import io.vertx.core.Future;
import java.util.List;
import java.util.function.Function;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.message.ConsumerGroupDescribeRequestData;
import org.apache.kafka.common.message.ConsumerGroupDescribeResponseData;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatRequestData;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatResponseData;
import org.apache.kafka.common.message.DeleteGroupsResponseData.DeletableGroupResult;
import org.apache.kafka.common.message.DescribeGroupsRequestData;
import org.apache.kafka.common.message.DescribeGroupsResponseData;
import org.apache.kafka.common.message.FindCoordinatorRequestData;
import org.apache.kafka.common.message.FindCoordinatorResponseData;
import org.apache.kafka.common.message.HeartbeatRequestData;
import org.apache.kafka.common.message.HeartbeatResponseData;
import org.apache.kafka.common.message.JoinGroupRequestData;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.LeaveGroupRequestData;
import org.apache.kafka.common.message.LeaveGroupResponseData;
import org.apache.kafka.common.message.SyncGroupRequestData;
import org.apache.kafka.common.message.SyncGroupResponseData;
import org.apache.kafka.common.protocol.Errors;

/** The requests about groups and their members. */
final class GroupGuards {
    private static final byte GROUP_KEY = 0;
    private static final byte TRANSACTION_KEY = 1;
    private static final short FIRST_BATCHED_FIND = 4;
    private static final short FIRST_JOIN_WITH_NULL_PROTOCOL = 7;

    private GroupGuards() {}

    static void declare(Guards guards) {
        guards.add(Apis.FIND_COORDINATOR, GroupGuards::findCoordinator);
        guards.add(Apis.JOIN_GROUP, GroupGuards::join);
        guards.add(
                Apis.SYNC_GROUP,
                asMember(SyncGroupRequestData::groupId, code -> new SyncGroupResponseData().setErrorCode(code)));
        guards.add(
                Apis.HEARTBEAT,
                asMember(HeartbeatRequestData::groupId, code -> new HeartbeatResponseData().setErrorCode(code)));
        guards.add(
                Apis.LEAVE_GROUP,
                asMember(LeaveGroupRequestData::groupId, code -> new LeaveGroupResponseData().setErrorCode(code)));
        guards.add(Apis.CONSUMER_GROUP_HEARTBEAT, GroupGuards::consumerHeartbeat);
        guards.add(Apis.CONSUMER_GROUP_DESCRIBE, GroupGuards::describeConsumers);
        guards.add(Apis.DESCRIBE_GROUPS, GroupGuards::describe);
        guards.add(
                Apis.LIST_GROUPS,
                (request, visit) -> visit.pass(request)
                        .map(response -> visit.rights().allowOnCluster(DESCRIBE)
                                ? response
                                : response.setGroups(
                                        Pieces.only(response.groups(), group -> visit.sees(GROUP, group.groupId())))));
        guards.add(Apis.DELETE_GROUPS, (request, visit) -> {
            var refused = takeOut(
                    request.groupsNames(),
                    id -> objection(visit, DELETE, id),
                    (id, error) -> new DeletableGroupResult().setGroupId(id).setErrorCode(error.code()));
            return visit.pass(request).map(response -> {
                response.results().addAll(refused);
                return response;
            });
        });
    }

    static Errors objection(Visit<?, ?> visit, AclOperation operation, String group) {
        return visit.may(operation, GROUP, group) ? Errors.NONE : GROUP_AUTHORIZATION_FAILED;
    }

    private static <Q, R> Guard<Q, R> asMember(Function<Q, String> group, Function<Short, R> refusal) {
        return (request, visit) -> visit.may(READ, GROUP, group.apply(request))
                ? visit.pass(request)
                : succeededFuture(refusal.apply(GROUP_AUTHORIZATION_FAILED.code()));
    }

    private static Future<JoinGroupResponseData> join(
            JoinGroupRequestData request, Visit<JoinGroupRequestData, JoinGroupResponseData> visit) {
        return visit.may(READ, GROUP, request.groupId())
                ? visit.pass(request)
                : succeededFuture(new JoinGroupResponseData()
                        .setErrorCode(GROUP_AUTHORIZATION_FAILED.code())
                        .setProtocolName(visit.version() < FIRST_JOIN_WITH_NULL_PROTOCOL ? "" : null));
    }

    /** A request with nothing left is not passed on, as it would create the coordinators' topic. */
    private static Future<FindCoordinatorResponseData> findCoordinator(
            FindCoordinatorRequestData request, Visit<FindCoordinatorRequestData, FindCoordinatorResponseData> visit) {
        Function<String, Errors> objection = key -> switch (request.keyType()) {
            case GROUP_KEY -> objection(visit, DESCRIBE, key);
            case TRANSACTION_KEY -> TransactionGuards.objection(visit, DESCRIBE, key);
            default -> visit.mayOnCluster(CLUSTER_ACTION) ? Errors.NONE : CLUSTER_AUTHORIZATION_FAILED;
        };
        if (visit.version() < FIRST_BATCHED_FIND) {
            Errors error = objection.apply(request.key());
            return error == Errors.NONE
                    ? visit.pass(request)
                    : succeededFuture(new FindCoordinatorResponseData()
                            .setErrorCode(error.code())
                            .setErrorMessage(error.message())
                            .setNodeId(-1)
                            .setPort(-1));
        }
        var refused = takeOut(
                request.coordinatorKeys(),
                objection,
                (key, error) -> new FindCoordinatorResponseData.Coordinator()
                        .setKey(key)
                        .setErrorCode(error.code())
                        .setErrorMessage(error.message())
                        .setNodeId(-1)
                        .setPort(-1));
        return (request.coordinatorKeys().isEmpty()
                        ? succeededFuture(new FindCoordinatorResponseData())
                        : visit.pass(request))
                .map(response -> response.setCoordinators(joined(response.coordinators(), refused)));
    }

    /** A pattern is matched by the coordinator, within the member's {@link Sight}. */
    private static Future<ConsumerGroupHeartbeatResponseData> consumerHeartbeat(
            ConsumerGroupHeartbeatRequestData request,
            Visit<ConsumerGroupHeartbeatRequestData, ConsumerGroupHeartbeatResponseData> visit) {
        Errors error = objection(visit, READ, request.groupId());
        List<String> topics = request.subscribedTopicNames();
        if (error == Errors.NONE
                && topics != null
                && !topics.stream().allMatch(topic -> visit.may(DESCRIBE, TOPIC, topic))) {
            error = TOPIC_AUTHORIZATION_FAILED;
        }
        return error == Errors.NONE
                ? visit.pass(request)
                : succeededFuture(new ConsumerGroupHeartbeatResponseData()
                        .setErrorCode(error.code())
                        .setErrorMessage(error.message()));
    }

    private static Future<DescribeGroupsResponseData> describe(
            DescribeGroupsRequestData request, Visit<DescribeGroupsRequestData, DescribeGroupsResponseData> visit) {
        var refused = takeOut(
                request.groups(),
                id -> objection(visit, DESCRIBE, id),
                (id, error) -> new DescribeGroupsResponseData.DescribedGroup()
                        .setGroupId(id)
                        .setErrorCode(error.code()));
        return visit.pass(request).map(response -> {
            for (var group : response.groups()) {
                if (request.includeAuthorizedOperations() && group.errorCode() == 0) {
                    group.setAuthorizedOperations(visit.rights().operationsOn(GROUP, group.groupId()));
                }
                if (group.protocolType().equals("consumer")) {
                    group.members().forEach(member -> MemberTopics.conceal(member, topic -> visit.sees(TOPIC, topic)));
                }
            }
            return response.setGroups(joined(response.groups(), refused));
        });
    }

    private static Future<ConsumerGroupDescribeResponseData> describeConsumers(
            ConsumerGroupDescribeRequestData request,
            Visit<ConsumerGroupDescribeRequestData, ConsumerGroupDescribeResponseData> visit) {
        var refused = takeOut(request.groupIds(), id -> objection(visit, DESCRIBE, id), GroupGuards::refusal);
        return visit.pass(request)
                .map(response -> response.setGroups(joined(
                        each(response.groups(), group -> {
                            if (!group.members().stream()
                                    .flatMap(MemberTopics::of)
                                    .distinct()
                                    .allMatch(topic -> visit.may(DESCRIBE, TOPIC, topic))) {
                                return refusal(group.groupId(), TOPIC_AUTHORIZATION_FAILED)
                                        .setErrorMessage("The group reads topics that you may not describe.");
                            }
                            return request.includeAuthorizedOperations() && group.errorCode() == 0
                                    ? group.setAuthorizedOperations(
                                            visit.rights().operationsOn(GROUP, group.groupId()))
                                    : group;
                        }),
                        refused)));
    }

    private static ConsumerGroupDescribeResponseData.DescribedGroup refusal(String id, Errors error) {
        return new ConsumerGroupDescribeResponseData.DescribedGroup()
                .setGroupId(id)
                .setErrorCode(error.code());
    }
}
