package dev.klamm.api.transaction;

import static org.apache.kafka.common.acl.AclOperation.WRITE;

import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.ApiHandler;
import dev.klamm.network.RequestContext;
import dev.klamm.transaction.ProducerEpoch;
import dev.klamm.transaction.TransactionCoordinator;
import io.vertx.core.Future;
import org.apache.kafka.common.message.EndTxnRequestData;
import org.apache.kafka.common.message.EndTxnResponseData;

/** Commits or aborts a transaction. */
record EndTxnHandler(TransactionCoordinator coordinator) implements ApiHandler<EndTxnRequestData, EndTxnResponseData> {
    private static final int FIRST_VERSION_WITH_FENCED = 2;
    private static final int FIRST_VERSION_THAT_BUMPS_EPOCH = 5;

    @Override
    public Future<EndTxnResponseData> authorize(
            EndTxnRequestData request, AccessContext<EndTxnRequestData, EndTxnResponseData> access) {
        return access.proceedUnless(
                access.checkTransactionalId(WRITE, request.transactionalId()),
                request,
                error -> new EndTxnResponseData().setErrorCode(error.code()));
    }

    @Override
    public Future<EndTxnResponseData> handle(EndTxnRequestData request, RequestContext context) {
        short version = context.version();
        var producer = new ProducerEpoch(request.producerId(), request.producerEpoch());
        boolean bumpsEpoch = version >= FIRST_VERSION_THAT_BUMPS_EPOCH;
        return coordinator
                .end(request.transactionalId(), producer, request.committed(), bumpsEpoch)
                .map(result -> new EndTxnResponseData()
                        .setErrorCode(FencedErrors.code(result.error(), version, FIRST_VERSION_WITH_FENCED))
                        .setProducerId(result.value().id())
                        .setProducerEpoch(result.value().epoch()));
    }
}
