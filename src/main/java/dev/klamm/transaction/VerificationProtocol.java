package dev.klamm.transaction;

import dev.klamm.partition.TxnVerification;
import dev.klamm.peer.Peer;
import dev.klamm.protocol.Apis;
import io.vertx.core.Future;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.AddPartitionsToTxnRequestData;
import org.apache.kafka.common.message.AddPartitionsToTxnRequestData.AddPartitionsToTxnTopic;
import org.apache.kafka.common.message.AddPartitionsToTxnRequestData.AddPartitionsToTxnTransaction;
import org.apache.kafka.common.message.AddPartitionsToTxnResponseData;
import org.apache.kafka.common.protocol.Errors;

/** AddPartitionsToTxn as a partition's leader sends it, in the latest version that Kafka 3.9 has too. */
record VerificationProtocol(long timeoutMs) implements InterBrokerSender.Protocol<TxnVerification> {
    private static final short VERSION = 5;

    @Override
    public Object keyOf(TxnVerification verification) {
        return verification.transactionalId();
    }

    @Override
    public Future<BiFunction<TxnVerification, TopicPartition, Errors>> ask(
            Peer peer, Map<TxnVerification, Set<TopicPartition>> verifications) {
        var request = new AddPartitionsToTxnRequestData();
        verifications.forEach((verification, partitions) -> {
            var entry = new AddPartitionsToTxnTransaction()
                    .setTransactionalId(verification.transactionalId())
                    .setProducerId(verification.producerId())
                    .setProducerEpoch(verification.producerEpoch())
                    .setVerifyOnly(!verification.adds());
            PartitionsByTopic.of(partitions)
                    .forEach((name, indexes) -> entry.topics()
                            .add(new AddPartitionsToTxnTopic().setName(name).setPartitions(indexes)));
            request.transactions().add(entry);
        });
        return peer.send(Apis.ADD_PARTITIONS_TO_TXN, VERSION, request, timeoutMs)
                .map(response -> (verification, partition) -> errorIn(response, verification, partition));
    }

    private static Errors errorIn(
            AddPartitionsToTxnResponseData response, TxnVerification asked, TopicPartition partition) {
        if (response.errorCode() != Errors.NONE.code()) {
            return Errors.forCode(response.errorCode());
        }
        var transaction = response.resultsByTransaction().find(asked.transactionalId());
        var topic = transaction == null ? null : transaction.topicResults().find(partition.topic());
        var result = topic == null ? null : topic.resultsByPartition().find(partition.partition());
        return result == null ? Errors.UNKNOWN_SERVER_ERROR : Errors.forCode(result.partitionErrorCode());
    }
}
