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
 * Lets a transaction begin in a leader's log only once its coordinator has verified that a marker will follow
 * (KIP-890). A write that came after its marker would otherwise hold back the last stable offset for ever.
 *
 * <p>A producer's writes wait here, in order, and not in the {@link LogQueue}: there they would hold up other
 * producers, and the very marker that the coordinator may be waiting for. Every change to this class's state runs as a
 * step of the log's queue.
 */
public final class TxnVerificationQueue {
    interface Write extends LogQueue.Step {
        /** Fails the write. Afterwards the step does nothing. */
        void refuse(Throwable cause);

        @Override
        default void onStalled() {
            refuse(DiskWaiters.refusal());
        }
    }

    private record Held(short epoch, Write write) {}

    private final Replica replica;
    private final ReplicaContext context;
    private final Map<Long, PendingVerification> pendingByProducer = new HashMap<>();
    /** The verified epoch of each producer id, until its marker is appended. */
    private final Map<Long, Short> verified = new HashMap<>();

    private int resignations;

    TxnVerificationQueue(Replica replica, ReplicaContext context) {
        this.replica = replica;
        this.context = context;
    }

    /**
     * Whether the write may be appended now. If not, it is held, and later run again or rejected. {@link
     * AwaitedRetries} keeps a later batch from overtaking a rejected one.
     */
    boolean admitOrHold(TxnVerification verification, Write write) {
        long producerId = verification.producerId();
        PendingVerification pending = pendingByProducer.get(producerId);
        if (pending == null && isVerified(producerId, verification.producerEpoch())) {
            return true;
        }
        if (pending == null) {
            pending = new PendingVerification(verification);
            pendingByProducer.put(producerId, pending);
            pending.send();
        }
        pending.held.add(new Held(verification.producerEpoch(), write));
        return false;
    }

    /** Verifies ahead of a write, for a coordinator, whose writes must keep their order and so cannot wait here. */
    public Future<Void> verify(TxnVerification verification) {
        if (replica.diskWaiters().isStalled()) {
            return Future.failedFuture(DiskWaiters.refusal());
        }
        Promise<Void> outcome = Promise.promise();
        replica.queue().add(new Write() {
            @Override
            public @Nullable Supplier<Future<?>> tryRun() {
                if (replica.leadership() == null) {
                    refuse(Errors.NOT_LEADER_OR_FOLLOWER.exception());
                } else if (!outcome.future().isComplete() && admitOrHold(verification, this)) {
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

    boolean isVerified(long producerId, short epoch) {
        if (resignations != replica.resignations()) { // Markers may have come by replication since.
            resignations = replica.resignations();
            verified.clear();
        }
        Short verifiedEpoch = verified.get(producerId);
        return (verifiedEpoch != null && verifiedEpoch == epoch)
                || replica.log().hasOpenTransaction(producerId, epoch);
    }

    void onMarker(TxnMarker marker) {
        verified.computeIfPresent(marker.producerId(), (id, epoch) -> marker.mayEnd(epoch) ? null : epoch);
        PendingVerification pending = pendingByProducer.get(marker.producerId());
        if (pending != null && marker.mayEnd(pending.epoch())) {
            pending.errorFromMarker =
                    marker.producerEpoch() > pending.epoch() ? Errors.INVALID_PRODUCER_EPOCH : Errors.INVALID_TXN_STATE;
        }
    }

    /** One request to a coordinator, and the writes held for it. After the response, it is the step that runs them. */
    private final class PendingVerification implements LogQueue.Step {
        private final TxnVerification verification;
        private final int resignationsWhenSent = replica.resignations();
        private final Queue<Held> held = new ArrayDeque<>();
        private Errors response = Errors.COORDINATOR_NOT_AVAILABLE;
        /** Set if the transaction's marker was appended during the request. It overrides a successful response. */
        private Errors errorFromMarker = Errors.NONE;

        PendingVerification(TxnVerification verification) {
            this.verification = verification;
        }

        short epoch() {
            return verification.producerEpoch();
        }

        void send() {
            context.verifier()
                    .verify(verification, replica.log().partition())
                    .otherwise(Errors.COORDINATOR_NOT_AVAILABLE)
                    .onSuccess(error -> context.loop().execute(() -> {
                        response = error;
                        replica.queue().add(this);
                    }));
        }

        @Override
        public @Nullable Supplier<Future<?>> tryRun() {
            if (pendingByProducer.remove(verification.producerId(), this)) {
                applyResponse();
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

        private void applyResponse() {
            ApiException refusal = refusal();
            if (refusal == null) {
                verified.put(verification.producerId(), epoch());
                return;
            }
            for (Held each : held) {
                if (each.epoch == epoch()) {
                    each.write.refuse(refusal);
                }
            }
        }

        private @Nullable ApiException refusal() {
            if (resignationsWhenSent != replica.resignations()) {
                return Errors.NOT_LEADER_OR_FOLLOWER.exception();
            }
            Errors error = response == Errors.NONE ? errorFromMarker : response;
            return switch (error) {
                case NONE -> null;
                case PRODUCER_FENCED, INVALID_PRODUCER_EPOCH -> Errors.INVALID_PRODUCER_EPOCH.exception();
                case INVALID_TXN_STATE, CLUSTER_AUTHORIZATION_FAILED ->
                    new InvalidTxnStateException("The partition is not part of an open transaction of this producer.");
                case TRANSACTION_ABORTABLE, INVALID_PRODUCER_ID_MAPPING, INVALID_REQUEST -> error.exception();
                // Older clients expect no coordinator error in a produce response, but all retry after this one.
                default ->
                    error == Errors.CONCURRENT_TRANSACTIONS && verification.adds()
                            ? error.exception()
                            : new NotEnoughReplicasException("The transaction's coordinator could not verify the "
                                    + "write (" + error.name() + "). Nothing was appended; send it again.");
            };
        }
    }
}
