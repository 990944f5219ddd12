package dev.klamm.api.share;

import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;

import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.ApiHandler;
import dev.klamm.group.ShareGroupCoordinator;
import dev.klamm.group.ShareProgressReader;
import dev.klamm.network.RequestContext;
import dev.klamm.protocol.ShareProgress.Describe;
import dev.klamm.protocol.ShareProgress.Response;
import io.vertx.core.Future;
import org.apache.kafka.common.protocol.Errors;

/** Serves {@code klamm groups describe}, with the rights that DescribeShareGroupOffsets needs. */
record DescribeShareProgressHandler(ShareGroupCoordinator coordinator, ShareProgressReader reader)
        implements ApiHandler<Describe, Response> {
    @Override
    public Future<Response> authorize(Describe request, AccessContext<Describe, Response> access) {
        boolean seesEveryTopic = access.rights().allowOnEvery(DESCRIBE, TOPIC);
        return access.proceedUnless(access.checkGroup(DESCRIBE, request.groupId()), request, Response::refusal)
                .map(response -> new Response(
                        response.errorCode(),
                        response.partitions().stream()
                                .filter(each -> access.isVisible(TOPIC, each.topic()))
                                .map(each -> seesEveryTopic ? each : each.withoutReasons())
                                .toList()));
    }

    @Override
    public Future<Response> handle(Describe request, RequestContext context) {
        return coordinator
                .partitions(request.groupId())
                .compose(known -> known.error() == Errors.NONE
                        ? reader.describe(request.groupId(), known.value()).map(Response::of)
                        : Future.succeededFuture(Response.refusal(known.error())));
    }
}
