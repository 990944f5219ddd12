package dev.klamm.api.controller;

import dev.klamm.controller.ControllerVerticle;
import dev.klamm.network.RequestContext;
import dev.klamm.network.RequestHandler;
import dev.klamm.protocol.Api;
import dev.klamm.protocol.Apis;
import io.vertx.core.Future;
import java.util.List;
import java.util.function.Function;

/** Every broker takes these requests. One that is not the controller answers NOT_CONTROLLER. */
public final class ControllerHandlers {
    private record Relay<Q, R>(Api<Q, R> api, Function<Q, Future<R>> controller) implements RequestHandler<Q, R> {
        @Override
        public Future<R> handle(Q request, RequestContext context) {
            return controller.apply(request);
        }
    }

    private ControllerHandlers() {}

    public static List<RequestHandler<?, ?>> all(ControllerVerticle controller) {
        return List.of(
                new Relay<>(Apis.ALTER_PARTITION, controller::alterPartition),
                new Relay<>(Apis.CONTROLLED_SHUTDOWN, controller::controlledShutdown),
                new Relay<>(Apis.ALLOCATE_PRODUCER_IDS, controller::allocateProducerIds));
    }
}
