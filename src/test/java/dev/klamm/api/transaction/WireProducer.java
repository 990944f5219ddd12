package dev.klamm.api.transaction;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.klamm.protocol.Apis;
import dev.klamm.testing.Clients;
import dev.klamm.testing.WireClient;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.message.AddOffsetsToTxnRequestData;
import org.apache.kafka.common.message.AddPartitionsToTxnRequestData;
import org.apache.kafka.common.message.AddPartitionsToTxnRequestData.AddPartitionsToTxnTopic;
import org.apache.kafka.common.message.AddPartitionsToTxnRequestData.AddPartitionsToTxnTransaction;
import org.apache.kafka.common.message.AddPartitionsToTxnResponseData.AddPartitionsToTxnTopicResultCollection;
import org.apache.kafka.common.message.DescribeTransactionsRequestData;
import org.apache.kafka.common.message.DescribeTransactionsResponseData.TransactionState;
import org.apache.kafka.common.message.EndTxnRequestData;
import org.apache.kafka.common.message.FindCoordinatorRequestData;
import org.apache.kafka.common.message.InitProducerIdRequestData;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;

/** A transactional producer that sends hand-built requests to a single broker, and retries only transient errors. */
final class WireProducer {
    private static final Set<Errors> TRANSIENT = Set.of(
            Errors.CONCURRENT_TRANSACTIONS,
            Errors.COORDINATOR_LOAD_IN_PROGRESS,
            Errors.COORDINATOR_NOT_AVAILABLE,
            Errors.NOT_COORDINATOR,
            Errors.NOT_ENOUGH_REPLICAS,
            Errors.NOT_LEADER_OR_FOLLOWER);

    final String id;
    long producerId = -1;
    short epoch = -1;
    private final WireClient client;
    private final String topic;

    WireProducer(WireClient client, String id, String topic) {
        this.client = client;
        this.id = id;
        this.topic = topic;
    }

    /** A copy that keeps the current id and epoch, to send what a delayed request would carry. */
    WireProducer asOfNow() {
        var copy = new WireProducer(client, id, topic);
        copy.producerId = producerId;
        copy.epoch = epoch;
        return copy;
    }

    WireProducer started() {
        assertThat(init(5, 60_000)).isEqualTo(Errors.NONE);
        return this;
    }

    Errors init(int version, int timeoutMs) {
        var lookup = new FindCoordinatorRequestData().setKeyType((byte) 1).setKey(id);
        withRetries(() -> client.send(Apis.FIND_COORDINATOR, 3, lookup).errorCode());
        var request = new InitProducerIdRequestData()
                .setTransactionalId(id)
                .setTransactionTimeoutMs(timeoutMs)
                .setProducerId(producerId)
                .setProducerEpoch(epoch);
        return withRetries(() -> {
            var response = client.send(Apis.INIT_PRODUCER_ID, version, request);
            if (response.errorCode() == 0) {
                producerId = response.producerId();
                epoch = response.producerEpoch();
            }
            return response.errorCode();
        });
    }

    /** The first partition's error. */
    Errors add(int version, Integer... partitions) {
        var request = new AddPartitionsToTxnRequestData()
                .setV3AndBelowTransactionalId(id)
                .setV3AndBelowProducerId(producerId)
                .setV3AndBelowProducerEpoch(epoch);
        request.v3AndBelowTopics()
                .add(new AddPartitionsToTxnTopic().setName(topic).setPartitions(List.of(partitions)));
        return withRetries(() -> errorOf(
                client.send(Apis.ADD_PARTITIONS_TO_TXN, version, request).resultsByTopicV3AndBelow(), partitions[0]));
    }

    Errors verify(int version, int partition) {
        var transaction = new AddPartitionsToTxnTransaction()
                .setTransactionalId(id)
                .setProducerId(producerId)
                .setProducerEpoch(epoch)
                .setVerifyOnly(true);
        transaction.topics().add(new AddPartitionsToTxnTopic().setName(topic).setPartitions(List.of(partition)));
        var request = new AddPartitionsToTxnRequestData();
        request.transactions().add(transaction);
        return withRetries(() -> errorOf(
                client.send(Apis.ADD_PARTITIONS_TO_TXN, version, request)
                        .resultsByTransaction()
                        .find(id)
                        .topicResults(),
                partition));
    }

    Errors addOffsets(int version) {
        var request = new AddOffsetsToTxnRequestData()
                .setTransactionalId(id)
                .setProducerId(producerId)
                .setProducerEpoch(epoch)
                .setGroupId("group");
        return withRetries(
                () -> client.send(Apis.ADD_OFFSETS_TO_TXN, version, request).errorCode());
    }

    /** Writes to partition 0. */
    Errors write(int version, int sequence, String value) {
        return withRetries(() -> errorOf(client.send(Apis.PRODUCE, version, batch(sequence, value)))
                .code());
    }

    ProduceRequestData batch(int sequence, String value) {
        var records = MemoryRecords.withTransactionalRecords(
                Compression.NONE,
                producerId,
                epoch,
                sequence,
                new SimpleRecord(System.currentTimeMillis(), value.getBytes(UTF_8)));
        var data = new ProduceRequestData.PartitionProduceData().setRecords(records);
        var request = new ProduceRequestData()
                .setTransactionalId(id)
                .setAcks((short) -1)
                .setTimeoutMs(30_000);
        request.topicData()
                .add(new ProduceRequestData.TopicProduceData().setName(topic).setPartitionData(List.of(data)));
        return request;
    }

    Errors commit(int version) {
        return end(version, true);
    }

    Errors abort(int version) {
        return end(version, false);
    }

    TransactionState describe() {
        var request = new DescribeTransactionsRequestData().setTransactionalIds(List.of(id));
        return client.send(Apis.DESCRIBE_TRANSACTIONS, request)
                .transactionStates()
                .get(0);
    }

    void awaitState(String state) {
        await().atMost(Clients.TIMEOUT)
                .pollInSameThread()
                .pollInterval(Duration.ofMillis(2))
                .until(() -> describe().transactionState().equals(state));
    }

    static Errors errorOf(ProduceResponseData response) {
        return Errors.forCode(response.responses()
                .iterator()
                .next()
                .partitionResponses()
                .get(0)
                .errorCode());
    }

    private Errors end(int version, boolean commits) {
        var request = new EndTxnRequestData()
                .setTransactionalId(id)
                .setProducerId(producerId)
                .setProducerEpoch(epoch)
                .setCommitted(commits);
        return withRetries(() -> {
            var response = client.send(Apis.END_TXN, version, request);
            if (response.errorCode() == 0 && version >= 5) {
                producerId = response.producerId();
                epoch = response.producerEpoch();
            }
            return response.errorCode();
        });
    }

    private short errorOf(AddPartitionsToTxnTopicResultCollection results, int partition) {
        return results.find(topic).resultsByPartition().find(partition).partitionErrorCode();
    }

    private static Errors withRetries(Supplier<Short> attempt) {
        return await().atMost(Clients.TIMEOUT)
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(5))
                .until(() -> Errors.forCode(attempt.get()), error -> !TRANSIENT.contains(error));
    }
}
