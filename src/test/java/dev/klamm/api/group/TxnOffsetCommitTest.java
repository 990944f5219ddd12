package dev.klamm.api.group;

import static dev.klamm.api.group.GroupMember.eventually;
import static dev.klamm.api.group.GroupRequests.TOPIC;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.protocol.Apis;
import dev.klamm.testing.LocalCluster;
import dev.klamm.testing.WireClient;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.AddOffsetsToTxnRequestData;
import org.apache.kafka.common.message.EndTxnRequestData;
import org.apache.kafka.common.message.InitProducerIdRequestData;
import org.apache.kafka.common.message.InitProducerIdResponseData;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.OffsetFetchRequestData;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestTopic;
import org.apache.kafka.common.message.TxnOffsetCommitRequestData;
import org.apache.kafka.common.message.TxnOffsetCommitRequestData.TxnOffsetCommitRequestPartition;
import org.apache.kafka.common.message.TxnOffsetCommitRequestData.TxnOffsetCommitRequestTopic;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every version of TxnOffsetCommit on the wire, with both coordinators behind it. */
class TxnOffsetCommitTest {
    private static LocalCluster cluster;
    private static WireClient client;
    private static Uuid topicId;

    private final GroupRequests group = new GroupRequests(client, topicId);
    private InitProducerIdResponseData producer;

    @BeforeAll
    static void start() {
        cluster = LocalCluster.start(
                1, Map.of("offsets.topic.num.partitions", "1", "transaction.state.log.num.partitions", "1"));
        cluster.clients().createTopic(TOPIC, 1, 1);
        // These clients wait until both coordinators have loaded.
        try (var first = cluster.clients().producer(Map.of("transactional.id", "first"));
                var member = new GroupMember(cluster.clients(), TOPIC, Map.of())) {
            first.initTransactions();
            member.awaitPartitions(1);
        }
        client = new WireClient(Integer.parseInt(cluster.bootstrapServers().replaceFirst(".*:", "")));
        topicId = client.send(Apis.METADATA, new MetadataRequestData().setTopics(null))
                .topics()
                .find(TOPIC)
                .topicId();
    }

    @AfterAll
    static void stop() {
        client.close();
        cluster.close();
    }

    @BeforeEach
    void initProducer() {
        producer = init();
        assertThat(producer.errorCode()).isZero();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4, 5, 6})
    void anOffsetIsUnstableUntilItsTransactionCommits(int version) {
        if (version < 5) {
            addOffsets();
        }
        assertThat(send(version, request())).isEqualTo(Errors.NONE);
        assertThat(fetch(true)).containsExactly(Errors.UNSTABLE_OFFSET_COMMIT, -1L);
        assertThat(fetch(false)).containsExactly(Errors.NONE, -1L);

        var end = new EndTxnRequestData()
                .setTransactionalId(group.groupId)
                .setProducerId(producer.producerId())
                .setProducerEpoch(producer.producerEpoch())
                .setCommitted(true);
        assertThat(client.send(Apis.END_TXN, version < 5 ? 4 : 5, end).errorCode())
                .isZero();

        eventually(() -> assertThat(fetch(true)).containsExactly(Errors.NONE, 42L));
    }

    @ParameterizedTest
    @CsvSource({"3, INVALID_TXN_STATE", "4, TRANSACTION_ABORTABLE"})
    void offsetsThatWereNotAddedToTheTransactionAreRefused(int version, Errors expected) {
        assertThat(send(version, request())).isEqualTo(expected);
        assertThat(fetch(true)).containsExactly(Errors.NONE, -1L);
    }

    @Test
    void aNewProducerAbortsTheOffsetsOfTheOldAndFencesIt() {
        addOffsets();
        assertThat(send(4, request())).isEqualTo(Errors.NONE);

        eventually(() -> assertThat(init().errorCode()).isZero());

        assertThat(fetch(true)).containsExactly(Errors.NONE, -1L);
        assertThat(send(4, request())).isEqualTo(Errors.INVALID_PRODUCER_EPOCH);
    }

    @ParameterizedTest
    @CsvSource({"5, ILLEGAL_GENERATION, ILLEGAL_GENERATION", "6, GROUP_ID_NOT_FOUND, STALE_MEMBER_EPOCH"})
    void aFencedMemberGetsOnlyErrorsThatItsVersionKnows(int version, Errors noGroup, Errors wrongEpoch) {
        Supplier<Errors> commit =
                () -> send(version, request().setMemberId("me").setGenerationIdOrMemberEpoch(9));

        assertThat(commit.get()).isEqualTo(noGroup);
        group.joinAsConsumer(1, "me");
        assertThat(commit.get()).isEqualTo(wrongEpoch);
    }

    private InitProducerIdResponseData init() {
        return client.send(
                Apis.INIT_PRODUCER_ID,
                new InitProducerIdRequestData()
                        .setTransactionalId(group.groupId)
                        .setTransactionTimeoutMs(600_000));
    }

    private void addOffsets() {
        var request = new AddOffsetsToTxnRequestData()
                .setTransactionalId(group.groupId)
                .setGroupId(group.groupId)
                .setProducerId(producer.producerId())
                .setProducerEpoch(producer.producerEpoch());
        assertThat(client.send(Apis.ADD_OFFSETS_TO_TXN, request).errorCode()).isZero();
    }

    private TxnOffsetCommitRequestData request() {
        var topic = new TxnOffsetCommitRequestTopic()
                .setName(TOPIC)
                .setTopicId(topicId)
                .setPartitions(List.of(new TxnOffsetCommitRequestPartition().setCommittedOffset(42)));
        return new TxnOffsetCommitRequestData()
                .setTransactionalId(group.groupId)
                .setGroupId(group.groupId)
                .setProducerId(producer.producerId())
                .setProducerEpoch(producer.producerEpoch())
                .setTopics(List.of(topic));
    }

    private static Errors send(int version, TxnOffsetCommitRequestData request) {
        return Errors.forCode(client.send(Apis.TXN_OFFSET_COMMIT, version, request)
                .topics()
                .get(0)
                .partitions()
                .get(0)
                .errorCode());
    }

    /** The error and the offset. */
    private List<Object> fetch(boolean stable) {
        var request = new OffsetFetchRequestData()
                .setGroupId(group.groupId)
                .setRequireStable(stable)
                .setTopics(List.of(new OffsetFetchRequestTopic().setName(TOPIC).setPartitionIndexes(List.of(0))));
        var row = client.send(Apis.OFFSET_FETCH, 7, request)
                .topics()
                .get(0)
                .partitions()
                .get(0);
        return List.of(Errors.forCode(row.errorCode()), row.committedOffset());
    }
}
