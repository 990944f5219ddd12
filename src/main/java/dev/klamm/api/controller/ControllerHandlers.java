package dev.klamm.api.controller;

import dev.klamm.controller.ControllerApi;
import dev.klamm.controller.ControllerVerticle;
import dev.klamm.network.RequestContext;
import dev.klamm.network.RequestHandler;
import dev.klamm.protocol.Api;
import io.vertx.core.Future;
import java.util.List;
import org.apache.kafka.common.message.ElectLeadersResponseData;

/** Every broker takes these requests. One that is not the controller answers NOT_CONTROLLER. */
public final class ControllerHandlers {
    private record Relay<Q, R>(ControllerApi<Q, R> type, ControllerVerticle controller)
            implements RequestHandler<Q, R> {
        @Override
        public Api<Q, R> api() {
            return type.api();
        }

        @Override
        public Future<R> handle(Q request, RequestContext context) {
            return controller.handle(type, request).map(response -> {
                if (response instanceof ElectLeadersResponseData election && context.version() == 0) {
                    // This version has only its partitions' errors, and the codec refuses to drop another.
                    election.setErrorCode((short) 0);
                }
                return response;
            });
        }
    }

    private ControllerHandlers() {}

    public static List<RequestHandler<?, ?>> all(ControllerVerticle controller) {
        return ControllerApi.ALL.stream()
                .<RequestHandler<?, ?>>map(type -> new Relay<>(type, controller))
                .toList();
    }
}
