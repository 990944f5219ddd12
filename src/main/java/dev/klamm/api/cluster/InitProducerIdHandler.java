package dev.klamm.api.cluster;

import dev.klamm.network.RequestContext;
import dev.klamm.network.RequestHandler;
import dev.klamm.protocol.Api;
import dev.klamm.protocol.Apis;
import io.vertx.core.Future;
import org.apache.kafka.common.message.InitProducerIdRequestData;
import org.apache.kafka.common.message.InitProducerIdResponseData;
import org.apache.kafka.common.protocol.Errors;

/** Gives an idempotent producer a new id, also if it had one before. Transactional producers are refused. */
record InitProducerIdHandler(ProducerIds ids)
        implements RequestHandler<InitProducerIdRequestData, InitProducerIdResponseData> {
    private static final short NONE = -1;

    @Override
    public Api<InitProducerIdRequestData, InitProducerIdResponseData> api() {
        return Apis.INIT_PRODUCER_ID;
    }

    @Override
    public Future<InitProducerIdResponseData> handle(InitProducerIdRequestData request, RequestContext context) {
        String transactionalId = request.transactionalId();
        if ("".equals(transactionalId) || (request.producerId() == NONE) != (request.producerEpoch() == NONE)) {
            return Future.succeededFuture(refusal(Errors.INVALID_REQUEST));
        }
        if (transactionalId != null) {
            return Future.succeededFuture(refusal(Errors.UNSUPPORTED_VERSION));
        }
        return ids.next()
                .map(id -> new InitProducerIdResponseData().setProducerId(id))
                .otherwise(cause -> refusal(Errors.COORDINATOR_LOAD_IN_PROGRESS));
    }

    private static InitProducerIdResponseData refusal(Errors error) {
        return new InitProducerIdResponseData()
                .setErrorCode(error.code())
                .setProducerId(NONE)
                .setProducerEpoch(NONE);
    }
}
