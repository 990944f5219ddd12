package dev.klamm.partition;

import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.function.Supplier;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.InvalidTxnStateException;
import org.apache.kafka.common.errors.NotEnoughReplicasException;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * Lets a transaction begin in a leader's log only once its coordinator has confirmed that a marker will follow (KIP-890).
 * A write that came after its marker would otherwise hold back the stable offset for ever.
 *
 * <p>A producer's writes wait here, in order, and not in the log's queue: there they would hold up other producers, and
 * the very marker that the coordinator may be waiting for. Everything that changes the gate runs as a step of the queue.
 */
public final class TxnVerificationQueue {
    interface Write extends LogQueue.Step {
        /** Afterwards the step does nothing. */
        void refuse(Throwable cause);

        @Override
        default void onStalled() {
            refuse(DiskWaiters.refusal());
        }
    }

    private record Held(short epoch, Write write) {}

    private final Replica replica;
    private final ReplicaContext context;
    private final Map<Long, Inquiry> inquiries = new HashMap<>();
    /** The epochs that are confirmed, by producer, until their markers come. */
    private final Map<Long, Short> confirmed = new HashMap<>();

    private int reign;

    TxnVerificationQueue(Replica replica, ReplicaContext context) {
        this.replica = replica;
        this.context = context;
    }

    /**
     * Whether the write may go on now. If not, the gate keeps it, and later tries it again or refuses it.
     * {@link AwaitedRetries} keeps a later batch from passing one that was refused.
     */
    boolean letsPass(TxnVerification verification, Write write) {
        long producerId = verification.producerId();
        Inquiry inquiry = inquiries.get(producerId);
        if (inquiry == null && isConfirmed(producerId, verification.producerEpoch())) {
            return true;
        }
        if (inquiry == null) {
            inquiry = new Inquiry(verification);
            inquiries.put(producerId, inquiry);
            inquiry.ask();
        }
        inquiry.held.add(new Held(verification.producerEpoch(), write));
        return false;
    }

    /** Confirms ahead of a write, for a coordinator, whose writes must keep their order and so cannot wait here. */
    public Future<Void> confirm(TxnVerification verification) {
        if (replica.waits().isStalled()) {
            return Future.failedFuture(DiskWaiters.refusal());
        }
        Promise<Void> outcome = Promise.promise();
        replica.queue().add(new Write() {
            @Override
            public @Nullable Supplier<Future<?>> tryRun() {
                if (replica.leadership() == null) {
                    refuse(Errors.NOT_LEADER_OR_FOLLOWER.exception());
                } else if (!outcome.future().isComplete() && letsPass(verification, this)) {
                    outcome.complete();
                }
                return null;
            }

            @Override
            public void refuse(Throwable cause) {
                outcome.tryFail(cause);
            }
        });
        return outcome.future();
    }

    boolean isConfirmed(long producerId, short epoch) {
        if (reign != replica.reign()) { // Markers may have come by replication since.
            reign = replica.reign();
            confirmed.clear();
        }
        Short standing = confirmed.get(producerId);
        return (standing != null && standing == epoch) || replica.log().hasOpenTransaction(producerId, epoch);
    }

    void onMarker(TxnMarker marker) {
        confirmed.computeIfPresent(marker.producerId(), (id, epoch) -> marker.mayEnd(epoch) ? null : epoch);
        Inquiry inquiry = inquiries.get(marker.producerId());
        if (inquiry != null && marker.mayEnd(inquiry.epoch())) {
            inquiry.voidedWith =
                    marker.producerEpoch() > inquiry.epoch() ? Errors.INVALID_PRODUCER_EPOCH : Errors.INVALID_TXN_STATE;
        }
    }

    /** One question to a coordinator, and the writes behind it. Once answered, it is the step that runs them. */
    private final class Inquiry implements LogQueue.Step {
        private final TxnVerification verification;
        private final int askedInReign = replica.reign();
        private final Queue<Held> held = new ArrayDeque<>();
        private Errors answer = Errors.COORDINATOR_NOT_AVAILABLE;
        private Errors voidedWith = Errors.NONE;

        Inquiry(TxnVerification verification) {
            this.verification = verification;
        }

        short epoch() {
            return verification.producerEpoch();
        }

        void ask() {
            context.verifier()
                    .verify(verification, replica.log().partition())
                    .otherwise(Errors.COORDINATOR_NOT_AVAILABLE)
                    .onSuccess(error -> context.loop().execute(() -> {
                        answer = error;
                        replica.queue().add(this);
                    }));
        }

        @Override
        public @Nullable Supplier<Future<?>> tryRun() {
            if (inquiries.remove(verification.producerId(), this)) {
                settle();
            }
            for (; !held.isEmpty(); held.remove()) {
                Supplier<Future<?>> wait = held.element().write.tryRun();
                if (wait != null) {
                    return wait;
                }
            }
            return null;
        }

        @Override
        public void onStalled() {
            held.forEach(each -> each.write.onStalled());
        }

        private void settle() {
            ApiException refusal = refusal();
            if (refusal == null) {
                confirmed.put(verification.producerId(), epoch());
                return;
            }
            for (Held each : held) {
                if (each.epoch == epoch()) {
                    each.write.refuse(refusal);
                }
            }
        }

        private @Nullable ApiException refusal() {
            if (askedInReign != replica.reign()) {
                return Errors.NOT_LEADER_OR_FOLLOWER.exception();
            }
            Errors error = answer == Errors.NONE ? voidedWith : answer;
            return switch (error) {
                case NONE -> null;
                case PRODUCER_FENCED, INVALID_PRODUCER_EPOCH -> Errors.INVALID_PRODUCER_EPOCH.exception();
                case INVALID_TXN_STATE, CLUSTER_AUTHORIZATION_FAILED ->
                    new InvalidTxnStateException("The partition is not part of an open transaction of this producer.");
                case TRANSACTION_ABORTABLE, INVALID_PRODUCER_ID_MAPPING, INVALID_REQUEST -> error.exception();
                // Older clients know no coordinator's error in the answer to a write, but all try again after this one.
                default ->
                    error == Errors.CONCURRENT_TRANSACTIONS && verification.adds()
                            ? error.exception()
                            : new NotEnoughReplicasException("The transaction's coordinator could not confirm the "
                                    + "write (" + error.name() + "). Nothing was appended; send it again.");
            };
        }
    }
}
