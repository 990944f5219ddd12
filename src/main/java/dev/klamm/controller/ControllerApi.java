package dev.klamm.controller;

import dev.klamm.controller.operations.AlterPartitionRequests;
import dev.klamm.controller.operations.ControlledShutdowns;
import dev.klamm.controller.operations.PendingElection;
import dev.klamm.controller.operations.ProducerIdAllocator;
import dev.klamm.protocol.Api;
import dev.klamm.protocol.Apis;
import dev.klamm.protocol.ControlledShutdown;
import dev.klamm.protocol.Plans;
import java.util.function.BiFunction;
import org.apache.kafka.common.message.AllocateProducerIdsRequestData;
import org.apache.kafka.common.message.AllocateProducerIdsResponseData;
import org.apache.kafka.common.message.AlterPartitionReassignmentsRequestData;
import org.apache.kafka.common.message.AlterPartitionReassignmentsResponseData;
import org.apache.kafka.common.message.AlterPartitionRequestData;
import org.apache.kafka.common.message.AlterPartitionResponseData;
import org.apache.kafka.common.message.ElectLeadersRequestData;
import org.apache.kafka.common.message.ElectLeadersResponseData;
import org.apache.kafka.common.message.ListPartitionReassignmentsRequestData;
import org.apache.kafka.common.message.ListPartitionReassignmentsResponseData;
import org.apache.kafka.common.protocol.Errors;

/** A request type that only the controller handles, and how to build its top-level error response. */
public record ControllerApi<Q, R>(Api<Q, R> api, BiFunction<Q, Errors, R> refusal) {
    public static final ControllerApi<AlterPartitionRequestData, AlterPartitionResponseData> ALTER_PARTITION =
            new ControllerApi<>(Apis.ALTER_PARTITION, (request, error) -> AlterPartitionRequests.refusal(error));
    public static final ControllerApi<ControlledShutdown.Request, ControlledShutdown.Response> CONTROLLED_SHUTDOWN =
            new ControllerApi<>(Apis.CONTROLLED_SHUTDOWN, (request, error) -> ControlledShutdowns.refusal(error));
    public static final ControllerApi<AllocateProducerIdsRequestData, AllocateProducerIdsResponseData>
            ALLOCATE_PRODUCER_IDS = new ControllerApi<>(
                    Apis.ALLOCATE_PRODUCER_IDS, (request, error) -> ProducerIdAllocator.refusal(error));
    public static final ControllerApi<ElectLeadersRequestData, ElectLeadersResponseData> ELECT_LEADERS =
            new ControllerApi<>(Apis.ELECT_LEADERS, (request, error) -> PendingElection.refusal(request, error));
    public static final ControllerApi<AlterPartitionReassignmentsRequestData, AlterPartitionReassignmentsResponseData>
            ALTER_REASSIGNMENTS = new ControllerApi<>(
                    Apis.ALTER_PARTITION_REASSIGNMENTS,
                    (request, error) -> new AlterPartitionReassignmentsResponseData()
                            .setErrorCode(error.code())
                            .setErrorMessage(error.message()));
    public static final ControllerApi<ListPartitionReassignmentsRequestData, ListPartitionReassignmentsResponseData>
            LIST_REASSIGNMENTS = new ControllerApi<>(
                    Apis.LIST_PARTITION_REASSIGNMENTS,
                    (request, error) -> new ListPartitionReassignmentsResponseData()
                            .setErrorCode(error.code())
                            .setErrorMessage(error.message()));
    public static final ControllerApi<Plans.Describe, Plans.Response> DESCRIBE_PLAN = ofPlans(Apis.DESCRIBE_PLAN);
    public static final ControllerApi<Plans.Start, Plans.Response> START_PLAN = ofPlans(Apis.START_PLAN);
    public static final ControllerApi<Plans.Alter, Plans.Response> ALTER_PLAN = ofPlans(Apis.ALTER_PLAN);
    public static final ControllerApi<Plans.AlterCordon, Plans.Response> ALTER_CORDON = ofPlans(Apis.ALTER_CORDON);

    private static <Q> ControllerApi<Q, Plans.Response> ofPlans(Api<Q, Plans.Response> api) {
        return new ControllerApi<>(api, (request, error) -> Plans.Response.refusal(error));
    }
}
