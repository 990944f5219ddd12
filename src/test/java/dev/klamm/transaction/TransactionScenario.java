package dev.klamm.transaction;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.capacity.Capacity;
import dev.klamm.capacity.Limit;
import dev.klamm.coordinator.CoordinatorRecord;
import dev.klamm.coordinator.CoordinatorShard;
import dev.klamm.coordinator.CoordinatorTimers;
import dev.klamm.coordinator.CoordinatorWriter;
import dev.klamm.coordinator.Now;
import dev.klamm.metrics.Metrics;
import dev.klamm.partition.TxnMarker;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.ObjLongConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.ListTransactionsResponseData.TransactionState;
import org.apache.kafka.common.protocol.Errors;

/** One transactional id on one shard, with a clock, a log and partitions that the test moves by hand. */
final class TransactionScenario implements CoordinatorWriter, TransactionPeers {
    static final String ID = "payments";
    static final int TIMEOUT_MS = 10_000;
    static final long EXPIRATION_MS = 600_000;
    static final long CHECK_INTERVAL_MS = 1000;

    record Sent(TopicPartition partition, TxnMarker marker, Completion completion) {}

    private record Write(List<CoordinatorRecord> records, Completion completion) {}

    final List<CoordinatorRecord> log = new ArrayList<>();
    final Deque<Sent> markers = new ArrayDeque<>();
    long maxIds = Long.MAX_VALUE;
    final Capacity capacity = new Capacity(Limit.TRANSACTIONAL_IDS, () -> maxIds);
    private final Deque<Write> inFlight = new ArrayDeque<>();
    private final Deque<ObjLongConsumer<Now>> idRequests = new ArrayDeque<>();
    private long nowMs;
    private long wallClockLeadMs = 1_000_000;
    private long nextProducerId = 100;
    private int epoch;
    private CoordinatorTimers timers;
    private TransactionShard shard;

    TransactionScenario() {
        load();
    }

    /** Starts from what an earlier coordinator stored. */
    TransactionScenario(TransactionMetadata stored) {
        log.add(TransactionRecords.of(ID, stored, true));
        load();
    }

    CompletableFuture<TransactionResult<ProducerEpoch>> ask(TransactionRule rule) {
        return ask(ID, rule);
    }

    CompletableFuture<TransactionResult<ProducerEpoch>> ask(String id, TransactionRule rule) {
        var response = new CompletableFuture<TransactionResult<ProducerEpoch>>();
        shard.handle(
                id, rule, now(), given -> assertThat(response.complete(given)).isTrue());
        return response;
    }

    /** Sends a request, and loses the response. */
    void send(TransactionRule rule) {
        shard.handle(ID, rule, now(), lost -> {});
    }

    /** Sends a request, and lets every write and marker that follows succeed. */
    TransactionResult<ProducerEpoch> settle(TransactionRule rule) {
        var response = ask(rule);
        settle();
        assertThat(response).isDone();
        return response.join();
    }

    void settle() {
        while (!idRequests.isEmpty() || !inFlight.isEmpty() || !markers.isEmpty()) {
            giveProducerIds();
            commitWrites();
            answerMarkers(Errors.NONE);
        }
    }

    ProducerEpoch init() {
        return settle(new TransactionRule.Init(ProducerEpoch.NONE, TIMEOUT_MS)).value();
    }

    ProducerEpoch begin(TopicPartition... partitions) {
        ProducerEpoch producer = init();
        assertThat(settle(new TransactionRule.Add(producer, Set.of(partitions), false))
                        .error())
                .isEqualTo(Errors.NONE);
        return producer;
    }

    void giveProducerIds() {
        while (!idRequests.isEmpty()) {
            idRequests.remove().accept(now(), nextProducerId++);
        }
    }

    int writesInFlight() {
        return inFlight.size();
    }

    void commitWrites() {
        for (int count = inFlight.size(); count > 0; count--) {
            endWrite(Errors.NONE);
        }
    }

    void endWrite(Errors error) {
        Write write = inFlight.remove();
        if (error == Errors.NONE) {
            log.addAll(write.records);
        }
        write.completion.onDone(error, now());
    }

    void answerMarkers(Errors error) {
        for (int count = markers.size(); count > 0; count--) {
            answerMarker(error);
        }
    }

    void answerMarker(Errors error) {
        markers.remove().completion.onDone(error, now());
    }

    void advanceMs(long durationMs) {
        nowMs += durationMs;
        timers.runDue(now());
    }

    void setWallClockAheadMs(long stepMs) {
        wallClockLeadMs += stepMs;
    }

    /** The next coordinator loads what is committed. Markers in flight are lost. */
    void failOver() {
        shard.onUnloaded();
        while (!inFlight.isEmpty()) {
            endWrite(Errors.NOT_COORDINATOR);
        }
        answerMarkers(Errors.NETWORK_EXCEPTION);
        load();
    }

    /** Null if the id is unknown. */
    TransactionMetadata transaction() {
        return shard.describe(ID);
    }

    List<TransactionState> list() {
        return shard.list(transaction -> true);
    }

    @Override
    public void write(List<CoordinatorRecord> records, Completion completion) {
        inFlight.add(new Write(records, completion));
    }

    @Override
    public void writeInTransaction(
            long producerId, short producerEpoch, List<CoordinatorRecord> records, Completion done) {
        throw new UnsupportedOperationException("The coordinator's records are never part of a transaction");
    }

    @Override
    public void writeMarker(TopicPartition partition, TxnMarker marker, Completion completion) {
        markers.add(new Sent(partition, marker, completion));
    }

    @Override
    public void newProducerId(ObjLongConsumer<Now> reply) {
        idRequests.add(reply);
    }

    @Override
    public boolean isFinalized() {
        return true;
    }

    private Now now() {
        return new Now(nowMs, nowMs + wallClockLeadMs);
    }

    private void load() {
        timers = new CoordinatorTimers(atMs -> {});
        var config = new TransactionCoordinator.Config(TIMEOUT_MS, EXPIRATION_MS, CHECK_INTERVAL_MS);
        shard = new TransactionShard(
                new TransactionContext(config, this, timers, this, new TransactionMeters(new Metrics()), capacity));
        for (CoordinatorRecord record : log) {
            ByteBuffer value = record.value() == null ? null : ByteBuffer.wrap(record.value());
            shard.replay(-1, CoordinatorShard.NO_TRANSACTION, ByteBuffer.wrap(record.key()), value);
        }
        shard.onEpoch(++epoch);
        shard.onLoaded(now());
    }
}
