package dev.klamm.partition;

import io.vertx.core.Future;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.protocol.Errors;

/** Sends a partition's verifications to the transaction coordinators. */
public interface TxnVerifier {
    TxnVerifier UNAVAILABLE = (verification, partition) -> Future.succeededFuture(Errors.COORDINATOR_NOT_AVAILABLE);

    /** Completes, in bounded time and on any thread, with the error of AddPartitionsToTxn or of its sending. */
    Future<Errors> verify(TxnVerification verification, TopicPartition partition);
}
