package dev.klamm.api.group;

import static dev.klamm.api.access.ItemLists.filtered;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.resource.ResourceType.GROUP;

import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.ApiHandler;
import dev.klamm.group.GroupCoordinator;
import dev.klamm.network.RequestContext;
import io.vertx.core.Future;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.apache.kafka.common.message.ListGroupsRequestData;
import org.apache.kafka.common.message.ListGroupsResponseData;

record ListGroupsHandler(GroupCoordinator coordinator)
        implements ApiHandler<ListGroupsRequestData, ListGroupsResponseData> {
    @Override
    public Future<ListGroupsResponseData> authorize(
            ListGroupsRequestData request, AccessContext<ListGroupsRequestData, ListGroupsResponseData> access) {
        return access.proceed(request)
                .map(response -> access.rights().allowOnCluster(DESCRIBE)
                        ? response
                        : response.setGroups(
                                filtered(response.groups(), group -> access.isVisible(GROUP, group.groupId()))));
    }

    @Override
    public Future<ListGroupsResponseData> handle(ListGroupsRequestData request, RequestContext context) {
        Predicate<String> states = filter(request.statesFilter());
        Predicate<String> types = filter(request.typesFilter());
        return coordinator
                .list()
                .map(result -> new ListGroupsResponseData()
                        .setErrorCode(result.error().code())
                        .setGroups(result.value().stream()
                                .filter(group -> types.test(group.groupType()) && states.test(group.groupState()))
                                .toList()));
    }

    /** An empty filter lets everything through. */
    private static Predicate<String> filter(List<String> wanted) {
        Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        wanted.forEach(name -> names.add(name.strip()));
        return name -> names.isEmpty() || names.contains(name);
    }
}
