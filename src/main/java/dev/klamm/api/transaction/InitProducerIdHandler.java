package dev.klamm.api.transaction;

import static io.vertx.core.Future.succeededFuture;
import static org.apache.kafka.common.acl.AclOperation.IDEMPOTENT_WRITE;
import static org.apache.kafka.common.acl.AclOperation.WRITE;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;

import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.ApiHandler;
import dev.klamm.network.RequestContext;
import dev.klamm.transaction.ProducerEpoch;
import dev.klamm.transaction.TransactionCoordinator;
import dev.klamm.transaction.TransactionResult;
import io.vertx.core.Future;
import org.apache.kafka.common.message.InitProducerIdRequestData;
import org.apache.kafka.common.message.InitProducerIdResponseData;
import org.apache.kafka.common.protocol.Errors;

/** Gives a producer its id and epoch. */
record InitProducerIdHandler(TransactionCoordinator coordinator)
        implements ApiHandler<InitProducerIdRequestData, InitProducerIdResponseData> {
    private static final int FIRST_VERSION_WITH_FENCED = 4;

    @Override
    public Future<InitProducerIdResponseData> authorize(
            InitProducerIdRequestData request,
            AccessContext<InitProducerIdRequestData, InitProducerIdResponseData> access) {
        String id = request.transactionalId();
        Errors error;
        if (id != null) {
            error = access.checkTransactionalId(WRITE, id);
        } else {
            error = access.rights().allowOnSome(WRITE, TOPIC) ? Errors.NONE : access.checkCluster(IDEMPOTENT_WRITE);
        }
        return access.proceedUnless(
                error,
                request,
                denial -> new InitProducerIdResponseData()
                        .setErrorCode(denial.code())
                        .setProducerEpoch((short) -1));
    }

    @Override
    public Future<InitProducerIdResponseData> handle(InitProducerIdRequestData request, RequestContext context) {
        short version = context.version();
        return init(request)
                .map(result -> new InitProducerIdResponseData()
                        .setErrorCode(FencedErrors.code(result.error(), version, FIRST_VERSION_WITH_FENCED))
                        .setProducerId(result.value().id())
                        .setProducerEpoch(result.value().epoch()));
    }

    private Future<TransactionResult<ProducerEpoch>> init(InitProducerIdRequestData request) {
        var producer = new ProducerEpoch(request.producerId(), request.producerEpoch());
        if ((producer.id() == ProducerEpoch.NONE.id()) != (producer.epoch() == ProducerEpoch.NONE.epoch())) {
            return succeededFuture(new TransactionResult<>(Errors.INVALID_REQUEST, ProducerEpoch.NONE));
        }
        String transactionalId = request.transactionalId();
        return transactionalId == null
                ? coordinator.initIdempotent()
                : coordinator.init(transactionalId, producer, request.transactionTimeoutMs());
    }
}
