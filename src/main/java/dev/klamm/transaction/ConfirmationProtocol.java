package dev.klamm.transaction;

import dev.klamm.partition.Enlistment;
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
record ConfirmationProtocol(long timeoutMs) implements Courier.Protocol<Enlistment> {
    private static final short VERSION = 5;

    @Override
    public Object keyOf(Enlistment enlistment) {
        return enlistment.transactionalId();
    }

    @Override
    public Future<BiFunction<Enlistment, TopicPartition, Errors>> ask(
            Peer peer, Map<Enlistment, Set<TopicPartition>> enlistments) {
        var request = new AddPartitionsToTxnRequestData();
        enlistments.forEach((enlistment, partitions) -> {
            var entry = new AddPartitionsToTxnTransaction()
                    .setTransactionalId(enlistment.transactionalId())
                    .setProducerId(enlistment.producerId())
                    .setProducerEpoch(enlistment.producerEpoch())
                    .setVerifyOnly(!enlistment.adds());
            Topics.of(partitions)
                    .forEach((name, indexes) -> entry.topics()
                            .add(new AddPartitionsToTxnTopic().setName(name).setPartitions(indexes)));
            request.transactions().add(entry);
        });
        return peer.send(Apis.ADD_PARTITIONS_TO_TXN, VERSION, request, timeoutMs)
                .map(response -> (enlistment, partition) -> errorIn(response, enlistment, partition));
    }

    private static Errors errorIn(AddPartitionsToTxnResponseData response, Enlistment asked, TopicPartition partition) {
        if (response.errorCode() != Errors.NONE.code()) {
            return Errors.forCode(response.errorCode());
        }
        var transaction = response.resultsByTransaction().find(asked.transactionalId());
        var topic = transaction == null ? null : transaction.topicResults().find(partition.topic());
        var result = topic == null ? null : topic.resultsByPartition().find(partition.partition());
        return result == null ? Errors.UNKNOWN_SERVER_ERROR : Errors.forCode(result.partitionErrorCode());
    }
}
