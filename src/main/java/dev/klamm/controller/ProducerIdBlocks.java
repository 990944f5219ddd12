package dev.klamm.controller;

import dev.klamm.zookeeper.ProducerIdBlockZnode;
import dev.klamm.zookeeper.Write;
import dev.klamm.zookeeper.Znode;
import dev.klamm.zookeeper.Znodes;
import io.vertx.core.Future;
import java.util.List;
import org.apache.kafka.common.message.AllocateProducerIdsRequestData;
import org.apache.kafka.common.message.AllocateProducerIdsResponseData;
import org.apache.kafka.common.protocol.Errors;

/** Hands out blocks of producer ids. A block whose storing is in doubt is never given to anyone. */
final class ProducerIdBlocks {
    private static final int BLOCK_SIZE = 1000;

    private final Term term;
    private final Inbox<AllocateProducerIdsRequestData, AllocateProducerIdsResponseData> inbox;

    ProducerIdBlocks(Term term) {
        this.term = term;
        this.inbox = term.inboxes().of(ControllerApi.ALLOCATE_PRODUCER_IDS);
    }

    static AllocateProducerIdsResponseData refusal(Errors error) {
        return new AllocateProducerIdsResponseData().setErrorCode(error.code());
    }

    Future<Void> allocate() {
        Future<Void> done = Future.succeededFuture();
        for (var call : inbox.admit()) {
            done = done.compose(previous -> allocate(call.request()))
                    .map(call.answer()::tryComplete)
                    .mapEmpty();
        }
        return done.map(all -> {
            inbox.release();
            return null;
        });
    }

    private Future<AllocateProducerIdsResponseData> allocate(AllocateProducerIdsRequestData request) {
        if (term.cluster().broker(request.brokerId(), request.brokerEpoch()) == null) {
            return Future.succeededFuture(refusal(Errors.STALE_BROKER_EPOCH));
        }
        return term.zookeeper().get(Znodes.PRODUCER_ID_BLOCK).compose(found -> {
            Znode node = found.orElseThrow(() -> new IllegalStateException(Znodes.PRODUCER_ID_BLOCK + " is missing"));
            long firstId = ProducerIdBlockZnode.parse(node.data())
                    .map(last -> Math.addExact(last.lastId(), 1))
                    .orElse(0L);
            var block = new ProducerIdBlockZnode(request.brokerId(), firstId, Math.addExact(firstId, BLOCK_SIZE - 1));
            Write write = Write.set(Znodes.PRODUCER_ID_BLOCK, block.toBytes(), node.version());
            return term.writer()
                    .write(List.of(new FencedWriter.Unit(List.of(write), () -> {}, () -> {})))
                    .map(new AllocateProducerIdsResponseData()
                            .setProducerIdStart(firstId)
                            .setProducerIdLen(BLOCK_SIZE));
        });
    }
}
