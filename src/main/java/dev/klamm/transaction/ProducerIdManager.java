package dev.klamm.transaction;

import dev.klamm.loop.BatchingLoop;
import dev.klamm.loop.FaultLog;
import dev.klamm.loop.Loop;
import dev.klamm.metadata.BrokerIdentity;
import dev.klamm.peer.ControllerClient;
import dev.klamm.protocol.Apis;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayDeque;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.apache.kafka.common.message.AllocateProducerIdsRequestData;
import org.apache.kafka.common.message.AllocateProducerIdsResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Hands out producer ids from blocks that the controller reserves for this broker. The next block is fetched before the
 * current one runs out. Any thread may call it; its state belongs to one context.
 */
final class ProducerIdManager {
    private static final Logger LOG = LoggerFactory.getLogger(ProducerIdManager.class);
    private static final int PREFETCH_BELOW_IDS = 200;
    private static final long MAX_WAIT_MS = 5_000;
    private static final long RETRY_MS = 50;

    private static final class Block {
        long next;
        final long end;

        Block(long start, int length) {
            next = start;
            end = start + length;
        }
    }

    private record Waiter(Promise<Long> id, long deadlineNanos) {}

    private final FaultLog faults = new FaultLog(LOG, FaultLog.FAILOVER_MS);
    private final Context context;
    private final Loop loop;
    private final ControllerClient controller;
    private final BrokerIdentity identity;
    private final Supplier<Future<Void>> recordBlock;
    private final ArrayDeque<Block> blocks = new ArrayDeque<>();
    /** Needs no limit, since each client connection has at most one request waiting here. */
    private final ArrayDeque<Waiter> waiters = new ArrayDeque<>();

    private long availableIds;
    private boolean fetching;

    /**
     * Creates a manager with no ids yet.
     *
     * @param recordBlock completes once this broker can detect a ZooKeeper restored from before the newest block. Such
     *     a ZooKeeper would give the ids out again, and a log would drop a new producer's records as duplicates.
     */
    ProducerIdManager(
            Context context, ControllerClient controller, BrokerIdentity identity, Supplier<Future<Void>> recordBlock) {
        this.context = context;
        this.loop = BatchingLoop.of(context);
        this.controller = controller;
        this.identity = identity;
        this.recordBlock = recordBlock;
    }

    /** Fails if the controller gives no block in time. */
    Future<Long> next() {
        var waiter = new Waiter(Promise.promise(), System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(MAX_WAIT_MS));
        return loop.call(() -> {
            waiters.add(waiter);
            serveWaitersAndRefill();
            return waiter.id.future();
        });
    }

    /** Fetches a block if few ids are left, so that the next producer need not wait for one. */
    void prefetch() {
        loop.execute(this::serveWaitersAndRefill);
    }

    private void serveWaitersAndRefill() {
        while (!waiters.isEmpty() && availableIds > 0) {
            waiters.remove().id.complete(take());
        }
        if (availableIds < PREFETCH_BELOW_IDS && !fetching) {
            fetching = true;
            var request = new AllocateProducerIdsRequestData()
                    .setBrokerId(identity.id())
                    .setBrokerEpoch(identity.epoch());
            controller
                    .send(Apis.ALLOCATE_PRODUCER_IDS, request, MAX_WAIT_MS)
                    .compose(response -> response.errorCode() == 0
                            ? recordBlock.get().map(response)
                            : Future.succeededFuture(response))
                    .timeout(MAX_WAIT_MS, TimeUnit.MILLISECONDS)
                    .onComplete(this::onResponse, this::onFailure);
        }
    }

    private long take() {
        Block block = blocks.element();
        long id = block.next++;
        availableIds--;
        if (block.next == block.end) {
            blocks.remove();
        }
        return id;
    }

    private void onResponse(AllocateProducerIdsResponseData response) {
        if (response.errorCode() != 0 || response.producerIdLen() <= 0) {
            onFailure(new IllegalStateException("the controller answered " + Errors.forCode(response.errorCode())));
            return;
        }
        faults.ended(this, "The controller gives producer ids again.");
        fetching = false;
        blocks.add(new Block(response.producerIdStart(), response.producerIdLen()));
        availableIds += response.producerIdLen();
        serveWaitersAndRefill();
    }

    /** Retries only while a caller waits, so that a cluster with no controller is not polled for nothing. */
    private void onFailure(Throwable cause) {
        faults.warn(this, "This broker gets no more producer ids: {}", cause.getMessage());
        fetching = false;
        long nowNanos = System.nanoTime();
        while (!waiters.isEmpty() && waiters.element().deadlineNanos - nowNanos <= 0) {
            waiters.remove().id.fail(new TimeoutException("The controller gave no producer ids"));
        }
        if (!waiters.isEmpty()) {
            context.owner().setTimer(RETRY_MS, timer -> serveWaitersAndRefill());
        }
    }
}
