package dev.klamm.api.streams;

import static dev.klamm.api.access.ItemLists.concat;
import static dev.klamm.api.access.ItemLists.mapEach;
import static dev.klamm.api.access.ItemLists.removeRefused;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.resource.ResourceType.GROUP;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;

import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.ApiHandler;
import dev.klamm.group.StreamsGroups;
import dev.klamm.network.RequestContext;
import dev.klamm.security.acl.OperationBits;
import io.vertx.core.Future;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.message.StreamsGroupDescribeRequestData;
import org.apache.kafka.common.message.StreamsGroupDescribeResponseData;
import org.apache.kafka.common.message.StreamsGroupDescribeResponseData.DescribedGroup;
import org.apache.kafka.common.message.StreamsGroupDescribeResponseData.Subtopology;
import org.apache.kafka.common.message.StreamsGroupDescribeResponseData.TopicInfo;
import org.apache.kafka.common.protocol.Errors;

record StreamsGroupDescribeHandler(StreamsGroups groups)
        implements ApiHandler<StreamsGroupDescribeRequestData, StreamsGroupDescribeResponseData> {
    private static final byte DESCRIPTION_NOT_STORED = 1;

    @Override
    public Future<StreamsGroupDescribeResponseData> authorize(
            StreamsGroupDescribeRequestData request,
            AccessContext<StreamsGroupDescribeRequestData, StreamsGroupDescribeResponseData> access) {
        var refused = removeRefused(request.groupIds(), id -> access.checkGroup(DESCRIBE, id), StreamsGroups::refusal);
        return access.proceed(request)
                .map(response -> response.setGroups(concat(
                        mapEach(
                                response.groups(),
                                group -> asSeenBy(access, group, request.includeAuthorizedOperations())),
                        refused)));
    }

    /** A group that is named twice is described once, so that a small request cannot ask for a huge response. */
    @Override
    public Future<StreamsGroupDescribeResponseData> handle(
            StreamsGroupDescribeRequestData request, RequestContext context) {
        var described = request.groupIds().stream()
                .distinct()
                .map(id -> groups.describe(id).map(group -> {
                    if (group.errorCode() == 0 && request.includeAuthorizedOperations()) {
                        group.setAuthorizedOperations(OperationBits.ON_GROUP);
                    }
                    return group.errorCode() == 0 && request.includeTopologyDescription()
                            ? group.setTopologyDescriptionStatus(DESCRIPTION_NOT_STORED)
                            : group;
                }))
                .toList();
        return Future.all(described).map(all -> new StreamsGroupDescribeResponseData().setGroups(all.list()));
    }

    private static DescribedGroup asSeenBy(AccessContext<?, ?> access, DescribedGroup group, boolean withOperations) {
        if (group.errorCode() != 0) {
            return group;
        } else if (!group.topology().subtopologies().stream()
                .flatMap(StreamsGroupDescribeHandler::topicsOf)
                .allMatch(topic -> access.may(DESCRIBE, TOPIC, topic))) {
            return StreamsGroups.refusal(group.groupId(), Errors.TOPIC_AUTHORIZATION_FAILED)
                    .setErrorMessage("The group uses topics that you may not describe.");
        }
        return withOperations
                ? group.setAuthorizedOperations(access.rights().operationsOn(GROUP, group.groupId()))
                : group;
    }

    private static Stream<String> topicsOf(Subtopology subtopology) {
        return Stream.concat(
                Stream.of(subtopology.sourceTopics(), subtopology.repartitionSinkTopics())
                        .flatMap(List::stream),
                Stream.of(subtopology.repartitionSourceTopics(), subtopology.stateChangelogTopics())
                        .flatMap(List::stream)
                        .map(TopicInfo::name));
    }
}
