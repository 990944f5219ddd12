package dev.klamm.api.transaction;

import dev.klamm.network.RequestContext;
import dev.klamm.network.RequestHandler;
import dev.klamm.protocol.Api;
import dev.klamm.protocol.Apis;
import dev.klamm.transaction.Producer;
import dev.klamm.transaction.TransactionCoordinator;
import io.vertx.core.Future;
import org.apache.kafka.common.message.EndTxnRequestData;
import org.apache.kafka.common.message.EndTxnResponseData;

/** Commits or aborts a transaction. */
record EndTxnHandler(TransactionCoordinator coordinator)
        implements RequestHandler<EndTxnRequestData, EndTxnResponseData> {
    private static final int FIRST_VERSION_WITH_FENCED = 2;
    private static final int FIRST_VERSION_THAT_BUMPS_EPOCH = 5;

    @Override
    public Api<EndTxnRequestData, EndTxnResponseData> api() {
        return Apis.END_TXN;
    }

    @Override
    public Future<EndTxnResponseData> handle(EndTxnRequestData request, RequestContext context) {
        short version = context.version();
        var claimant = new Producer(request.producerId(), request.producerEpoch());
        return coordinator
                .end(
                        request.transactionalId(),
                        claimant,
                        request.committed(),
                        version >= FIRST_VERSION_THAT_BUMPS_EPOCH)
                .map(answer -> new EndTxnResponseData()
                        .setErrorCode(Fencing.code(answer.error(), version, FIRST_VERSION_WITH_FENCED))
                        .setProducerId(answer.value().id())
                        .setProducerEpoch(answer.value().epoch()));
    }
}
