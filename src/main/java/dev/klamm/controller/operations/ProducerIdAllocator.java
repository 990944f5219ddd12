package dev.klamm.controller.operations;

import dev.klamm.controller.mirror.FencedWriter;
import dev.klamm.controller.term.ControllerContext;
import dev.klamm.controller.term.RequestInbox;
import dev.klamm.loop.FaultLog;
import dev.klamm.zookeeper.ZooKeeperClient;
import dev.klamm.zookeeper.znode.ProducerIdBlockZnode;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.Znode;
import dev.klamm.zookeeper.znode.ZnodePaths;
import io.vertx.core.Future;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.common.message.AllocateProducerIdsRequestData;
import org.apache.kafka.common.message.AllocateProducerIdsResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Handles AllocateProducerIds. A block is handed out only if its write to ZooKeeper is known to have succeeded. */
public final class ProducerIdAllocator {
    private static final Logger LOG = LoggerFactory.getLogger(ProducerIdAllocator.class);
    private static final int BLOCK_SIZE = 1000;

    private final FaultLog faults = new FaultLog(LOG);
    private final ZooKeeperClient zookeeper;
    private final ControllerContext context;
    private final RequestInbox<AllocateProducerIdsRequestData, AllocateProducerIdsResponseData> inbox;

    public ProducerIdAllocator(
            ControllerContext context,
            ZooKeeperClient zookeeper,
            RequestInbox<AllocateProducerIdsRequestData, AllocateProducerIdsResponseData> inbox) {
        this.zookeeper = zookeeper;
        this.context = context;
        this.inbox = inbox;
    }

    public static AllocateProducerIdsResponseData refusal(Errors error) {
        return new AllocateProducerIdsResponseData().setErrorCode(error.code());
    }

    public Future<Void> allocate() {
        Future<Void> done = Future.succeededFuture();
        for (var call : inbox.admit()) {
            done = done.compose(previous -> allocate(call.request()))
                    .map(call.response()::tryComplete)
                    .mapEmpty();
        }
        return done.map(all -> {
            inbox.release();
            return null;
        });
    }

    private Future<AllocateProducerIdsResponseData> allocate(AllocateProducerIdsRequestData request) {
        if (context.brokers().get(request.brokerId(), request.brokerEpoch()) == null) {
            return Future.succeededFuture(refusal(Errors.STALE_BROKER_EPOCH));
        }
        return zookeeper.get(ZnodePaths.PRODUCER_ID_BLOCK).compose(found -> {
            ProducerIdBlockZnode block =
                    found.flatMap(node -> blockAfter(node, request.brokerId())).orElse(null);
            if (block == null) {
                faults.error(
                        this,
                        "No producer ids are given out, since {} is missing, unreadable or used up. Put it back, with a"
                                + " block_end above every producer id in use.",
                        ZnodePaths.PRODUCER_ID_BLOCK);
                return Future.succeededFuture(refusal(Errors.UNKNOWN_SERVER_ERROR));
            }
            faults.ended(this, "Producer ids are given out again.");
            Write write = Write.set(
                    ZnodePaths.PRODUCER_ID_BLOCK,
                    block.toBytes(),
                    found.orElseThrow().version());
            return context.writer()
                    .write(List.of(new FencedWriter.Unit(List.of(write), () -> {}, () -> {})))
                    .map(new AllocateProducerIdsResponseData()
                            .setProducerIdStart(block.firstId())
                            .setProducerIdLen(BLOCK_SIZE));
        });
    }

    private static Optional<ProducerIdBlockZnode> blockAfter(Znode node, int brokerId) {
        try {
            long lastId = ProducerIdBlockZnode.parse(node.data())
                    .map(ProducerIdBlockZnode::lastId)
                    .orElse(-1L);
            return Optional.of(new ProducerIdBlockZnode(brokerId, lastId + 1, Math.addExact(lastId, BLOCK_SIZE)));
        } catch (IllegalArgumentException | ArithmeticException unusable) {
            return Optional.empty();
        }
    }
}
