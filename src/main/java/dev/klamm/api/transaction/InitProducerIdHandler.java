package dev.klamm.api.transaction;

import dev.klamm.network.RequestContext;
import dev.klamm.network.RequestHandler;
import dev.klamm.protocol.Api;
import dev.klamm.protocol.Apis;
import dev.klamm.transaction.Answer;
import dev.klamm.transaction.Producer;
import dev.klamm.transaction.TransactionCoordinator;
import io.vertx.core.Future;
import org.apache.kafka.common.message.InitProducerIdRequestData;
import org.apache.kafka.common.message.InitProducerIdResponseData;
import org.apache.kafka.common.protocol.Errors;

/** Gives a producer its id and epoch. */
record InitProducerIdHandler(TransactionCoordinator coordinator)
        implements RequestHandler<InitProducerIdRequestData, InitProducerIdResponseData> {
    private static final int FIRST_VERSION_WITH_FENCED = 4;

    @Override
    public Api<InitProducerIdRequestData, InitProducerIdResponseData> api() {
        return Apis.INIT_PRODUCER_ID;
    }

    @Override
    public Future<InitProducerIdResponseData> handle(InitProducerIdRequestData request, RequestContext context) {
        short version = context.version();
        return init(request)
                .map(answer -> new InitProducerIdResponseData()
                        .setErrorCode(Fencing.code(answer.error(), version, FIRST_VERSION_WITH_FENCED))
                        .setProducerId(answer.value().id())
                        .setProducerEpoch(answer.value().epoch()));
    }

    private Future<Answer<Producer>> init(InitProducerIdRequestData request) {
        var claimant = new Producer(request.producerId(), request.producerEpoch());
        if ((claimant.id() == Producer.NONE.id()) != (claimant.epoch() == Producer.NONE.epoch())) {
            return Future.succeededFuture(new Answer<>(Errors.INVALID_REQUEST, Producer.NONE));
        }
        String transactionalId = request.transactionalId();
        return transactionalId == null
                ? coordinator.initIdempotent()
                : coordinator.init(transactionalId, claimant, request.transactionTimeoutMs());
    }
}
