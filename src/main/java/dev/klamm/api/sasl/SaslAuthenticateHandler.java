package dev.klamm.api.sasl;

import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.ApiHandler;
import dev.klamm.network.ClientConnection;
import dev.klamm.network.RequestContext;
import dev.klamm.security.sasl.SaslServerSession;
import io.vertx.core.Future;
import org.apache.kafka.common.message.SaslAuthenticateRequestData;
import org.apache.kafka.common.message.SaslAuthenticateResponseData;
import org.apache.kafka.common.protocol.Errors;

/** Exchanges SASL tokens. After a failure it delays the response, to slow down guessing, and closes the connection. */
final class SaslAuthenticateHandler implements ApiHandler<SaslAuthenticateRequestData, SaslAuthenticateResponseData> {
    /** Anyone may send this. */
    @Override
    public Future<SaslAuthenticateResponseData> authorize(
            SaslAuthenticateRequestData request,
            AccessContext<SaslAuthenticateRequestData, SaslAuthenticateResponseData> access) {
        return access.proceed(request);
    }

    @Override
    public Future<SaslAuthenticateResponseData> handle(SaslAuthenticateRequestData request, RequestContext context) {
        ClientConnection connection = context.connection();
        SaslServerSession session = connection.login().orElse(null);
        if (session == null) {
            return Future.succeededFuture(refusal(Errors.ILLEGAL_SASL_STATE, "This listener has no SASL"));
        }
        return session
                .onToken(request.authBytes())
                .map(reply -> new SaslAuthenticateResponseData()
                        .setAuthBytes(reply.token())
                        .setSessionLifetimeMs(reply.sessionMs()))
                .recover(failure -> {
                    String reason = String.valueOf(failure.getMessage());
                    connection.close(reason);
                    return connection
                            .context()
                            .owner()
                            .timer(Math.max(1, session.failureDelayMs()))
                            .otherwiseEmpty()
                            .map(refusal(Errors.forException(failure), reason));
                });
    }

    private static SaslAuthenticateResponseData refusal(Errors error, String reason) {
        return new SaslAuthenticateResponseData().setErrorCode(error.code()).setErrorMessage(reason);
    }
}
