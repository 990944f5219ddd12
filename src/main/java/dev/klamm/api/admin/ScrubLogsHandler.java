package dev.klamm.api.admin;

import static org.apache.kafka.common.acl.AclOperation.ALTER;

import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.ApiHandler;
import dev.klamm.network.ClientConnection;
import dev.klamm.network.RequestContext;
import dev.klamm.protocol.ScrubLogs.Request;
import dev.klamm.protocol.ScrubLogs.Response;
import dev.klamm.repair.LogScrubber;
import dev.klamm.repair.RequestedScrub;
import io.vertx.core.Future;
import java.util.Objects;
import org.apache.kafka.common.protocol.Errors;

/** Runs one scrub for each connection, and returns its progress. */
record ScrubLogsHandler(LogScrubber scrubber) implements ApiHandler<Request, Response> {
    private record Running(Request request, RequestedScrub scrub) implements ClientConnection.Attachment {
        @Override
        public void onConnectionClosed() {
            scrub.cancel();
        }
    }

    /** A repair changes no record. So only a scrub that may give some up is audited, once, as it begins. */
    private static final class Audited implements ClientConnection.Attachment {
        boolean done;

        @Override
        public void onConnectionClosed() {}
    }

    @Override
    public Future<Response> authorize(Request request, AccessContext<Request, Response> access) {
        Errors error = access.checkCluster(ALTER);
        Audited audited = access.context().connection().attachment(Audited.class, Audited::new);
        if (error == Errors.NONE && request.acceptLoss() && !audited.done) {
            audited.done = true;
            access.auditChange(error.code(), "Topic:" + Objects.requireNonNullElse(request.topic(), "*"));
        }
        return access.proceedUnless(error, request, Response::refusal);
    }

    @Override
    public Future<Response> handle(Request request, RequestContext context) {
        Running running =
                context.connection().attachment(Running.class, () -> new Running(request, scrubber.scrub(request)));
        return Future.succeededFuture(
                running.request().equals(request)
                        ? running.scrub().progress()
                        : Response.refusal(Errors.INVALID_REQUEST));
    }
}
