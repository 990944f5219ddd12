package dev.klamm.api.sasl;

import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.ApiHandler;
import dev.klamm.network.RequestContext;
import dev.klamm.security.sasl.SaslServerSession;
import io.vertx.core.Future;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.message.SaslHandshakeRequestData;
import org.apache.kafka.common.message.SaslHandshakeResponseData;
import org.apache.kafka.common.protocol.Errors;

/** Negotiates the SASL mechanism. */
final class SaslHandshakeHandler implements ApiHandler<SaslHandshakeRequestData, SaslHandshakeResponseData> {
    /** Anyone may send this. */
    @Override
    public Future<SaslHandshakeResponseData> authorize(
            SaslHandshakeRequestData request,
            AccessContext<SaslHandshakeRequestData, SaslHandshakeResponseData> access) {
        return access.proceed(request);
    }

    @Override
    public Future<SaslHandshakeResponseData> handle(SaslHandshakeRequestData request, RequestContext context) {
        var response = new SaslHandshakeResponseData();
        SaslServerSession session = context.connection().login().orElse(null);
        if (session == null) {
            return Future.succeededFuture(response.setErrorCode(Errors.ILLEGAL_SASL_STATE.code()));
        }
        try {
            session.onHandshake(request.mechanism(), context.version() == 0);
        } catch (ApiException refusal) {
            response.setErrorCode(Errors.forException(refusal).code());
            context.connection().close(String.valueOf(refusal.getMessage()));
        }
        return Future.succeededFuture(response.setMechanisms(session.mechanisms()));
    }
}
