package dev.klamm.api.controller;

import dev.klamm.api.access.HandlerRegistry;
import dev.klamm.api.access.InterBrokerHandler;
import dev.klamm.controller.ControllerApi;
import dev.klamm.controller.ControllerVerticle;
import dev.klamm.protocol.Apis;

/** Registers this package's handlers on every broker. One that is not the controller returns NOT_CONTROLLER. */
public final class ControllerHandlers {
    private ControllerHandlers() {}

    public static void register(HandlerRegistry registry, ControllerVerticle controller) {
        addInterBroker(registry, ControllerApi.CONTROLLED_SHUTDOWN, controller);
        addInterBroker(registry, ControllerApi.ALTER_PARTITION, controller);
        addInterBroker(registry, ControllerApi.ALLOCATE_PRODUCER_IDS, controller);
        registry.add(Apis.ELECT_LEADERS, new ElectLeadersHandler(controller));
        registry.add(Apis.ALTER_PARTITION_REASSIGNMENTS, new AlterPartitionReassignmentsHandler(controller));
        registry.add(Apis.LIST_PARTITION_REASSIGNMENTS, new ListPartitionReassignmentsHandler(controller));
        PlanHandler.register(registry, controller);
    }

    private static <Q, R> void addInterBroker(
            HandlerRegistry registry, ControllerApi<Q, R> type, ControllerVerticle controller) {
        registry.add(type.api(), new InterBrokerHandler<>(request -> controller.handle(type, request), type.refusal()));
    }
}
