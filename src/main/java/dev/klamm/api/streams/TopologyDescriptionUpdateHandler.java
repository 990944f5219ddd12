package dev.klamm.api.streams;

import static io.vertx.core.Future.succeededFuture;
import static org.apache.kafka.common.acl.AclOperation.READ;

import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.ApiHandler;
import dev.klamm.network.RequestContext;
import io.vertx.core.Future;
import org.apache.kafka.common.message.StreamsGroupTopologyDescriptionUpdateRequestData;
import org.apache.kafka.common.message.StreamsGroupTopologyDescriptionUpdateResponseData;
import org.apache.kafka.common.protocol.Errors;

/** Refuses, as a Kafka without a plug-in for descriptions does. Clients send one only if a heartbeat's response asks. */
record TopologyDescriptionUpdateHandler()
        implements ApiHandler<
                StreamsGroupTopologyDescriptionUpdateRequestData, StreamsGroupTopologyDescriptionUpdateResponseData> {
    @Override
    public Future<StreamsGroupTopologyDescriptionUpdateResponseData> authorize(
            StreamsGroupTopologyDescriptionUpdateRequestData request,
            AccessContext<
                            StreamsGroupTopologyDescriptionUpdateRequestData,
                            StreamsGroupTopologyDescriptionUpdateResponseData>
                    access) {
        return access.proceedUnless(
                access.checkGroup(READ, request.groupId()), request, TopologyDescriptionUpdateHandler::refusal);
    }

    @Override
    public Future<StreamsGroupTopologyDescriptionUpdateResponseData> handle(
            StreamsGroupTopologyDescriptionUpdateRequestData request, RequestContext context) {
        return succeededFuture(refusal(Errors.UNSUPPORTED_VERSION)
                .setErrorMessage("Klamm does not store descriptions of topologies."));
    }

    private static StreamsGroupTopologyDescriptionUpdateResponseData refusal(Errors error) {
        return new StreamsGroupTopologyDescriptionUpdateResponseData().setErrorCode(error.code());
    }
}
