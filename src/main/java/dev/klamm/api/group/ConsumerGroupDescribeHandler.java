package dev.klamm.api.group;

import dev.klamm.group.GroupCoordinator;
import dev.klamm.network.RequestContext;
import dev.klamm.network.RequestHandler;
import dev.klamm.protocol.Api;
import dev.klamm.protocol.Apis;
import io.vertx.core.Future;
import java.util.List;
import org.apache.kafka.common.message.ConsumerGroupDescribeRequestData;
import org.apache.kafka.common.message.ConsumerGroupDescribeResponseData;
import org.apache.kafka.common.message.ConsumerGroupDescribeResponseData.DescribedGroup;

record ConsumerGroupDescribeHandler(GroupCoordinator coordinator)
        implements RequestHandler<ConsumerGroupDescribeRequestData, ConsumerGroupDescribeResponseData> {
    @Override
    public Api<ConsumerGroupDescribeRequestData, ConsumerGroupDescribeResponseData> api() {
        return Apis.CONSUMER_GROUP_DESCRIBE;
    }

    @Override
    public Future<ConsumerGroupDescribeResponseData> handle(
            ConsumerGroupDescribeRequestData request, RequestContext context) {
        List<Future<DescribedGroup>> groups = request.groupIds().stream()
                .map(id -> coordinator
                        .describeConsumers(id)
                        .map(group -> request.includeAuthorizedOperations() && group.errorCode() == 0
                                ? group.setAuthorizedOperations(DescribeGroupsHandler.ALL_OPERATIONS)
                                : group))
                .toList();
        return Future.all(groups).map(all -> new ConsumerGroupDescribeResponseData().setGroups(all.list()));
    }
}
