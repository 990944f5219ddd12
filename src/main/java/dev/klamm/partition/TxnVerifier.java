package dev.klamm.partition;

import io.vertx.core.Future;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.protocol.Errors;

/** The way from a partition to the coordinators of transactions. */
public interface TxnVerifier {
    TxnVerifier UNAVAILABLE = (verification, partition) -> Future.succeededFuture(Errors.COORDINATOR_NOT_AVAILABLE);

    /** Gives the coordinator's answer to AddPartitionsToTxn, or why there is none, in bounded time and on any thread. */
    Future<Errors> verify(TxnVerification verification, TopicPartition partition);
}
