package dev.klamm.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.protocol.codec.MessageCodec;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;
import org.apache.kafka.common.message.ListOffsetsRequestData;
import org.apache.kafka.common.message.ListOffsetsRequestData.ListOffsetsPartition;
import org.apache.kafka.common.message.ListOffsetsRequestData.ListOffsetsTopic;
import org.apache.kafka.common.message.ListOffsetsResponseData;
import org.apache.kafka.common.message.ListOffsetsResponseData.ListOffsetsPartitionResponse;
import org.apache.kafka.common.message.ListOffsetsResponseData.ListOffsetsTopicResponse;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestPartition;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestTopic;
import org.apache.kafka.common.message.OffsetCommitResponseData;
import org.apache.kafka.common.message.OffsetCommitResponseData.OffsetCommitResponsePartition;
import org.apache.kafka.common.message.OffsetCommitResponseData.OffsetCommitResponseTopic;
import org.junit.jupiter.api.Test;

/**
 * The messages whose schemas we declare. Each string of bytes is what kafka-clients 3.9.2 writes for the same values.
 */
class KafkaBytesTest {
    @Test
    void leaderAndIsr() {
        var api = Apis.LEADER_AND_ISR;
        assertBothWays(
                api.request(),
                api.latestVersion(),
                ControllerSamples.LEADER_AND_ISR,
                "0000000100000000020000000000000003020202741112131415161718212223242526272802000000040000"
                        + "00050000000600000007020000000800000009030000000a0000000b020000000c020000000d010000000200"
                        + "00000e02680000000f0000");
        assertBothWays(
                api.response(),
                api.latestVersion(),
                ControllerSamples.LEADER_AND_ISR_RESPONSE,
                "0001021112131415161718212223242526272802000000020003000000");
    }

    @Test
    void updateMetadata() {
        var api = Apis.UPDATE_METADATA;
        assertBothWays(
                api.request(),
                api.latestVersion(),
                ControllerSamples.UPDATE_METADATA,
                "0000000100000000030000000000000004020274111213141516171821222324252627280200000005000000"
                        + "06000000070000000802000000090000000a030000000b0000000c020000000d0000030000000e020000000f"
                        + "0268024c0002000272000000001001000001000102");
        assertBothWays(api.response(), api.latestVersion(), ControllerSamples.UPDATE_METADATA_RESPONSE, "000b00");
    }

    @Test
    void stopReplica() {
        var api = Apis.STOP_REPLICA;
        assertBothWays(
                api.request(),
                api.latestVersion(),
                ControllerSamples.STOP_REPLICA,
                "000000010000000002000000000000000302027402000000040000000501000000");
        assertBothWays(
                api.response(),
                api.latestVersion(),
                ControllerSamples.STOP_REPLICA_RESPONSE,
                "00010202740000000200030000");
    }

    @Test
    void controlledShutdown() {
        var api = Apis.CONTROLLED_SHUTDOWN;
        assertBothWays(
                api.request(),
                api.latestVersion(),
                ControllerSamples.CONTROLLED_SHUTDOWN,
                "00000001000000000000000200");
        assertBothWays(
                api.response(),
                api.latestVersion(),
                ControllerSamples.CONTROLLED_SHUTDOWN_RESPONSE,
                "0001020274000000020000");
    }

    @Test
    void listOffsetsV0() {
        var earliest = new ListOffsetsPartition().setPartitionIndex(3).setTimestamp(-2);
        var request = new ListOffsetsRequestData()
                .setReplicaId(-1)
                .setTopics(List.of(new ListOffsetsTopic().setName("t").setPartitions(List.of(earliest))));
        var found = new ListOffsetsPartitionResponse().setPartitionIndex(3).setOffset(9);
        var refused = new ListOffsetsPartitionResponse().setPartitionIndex(4).setErrorCode((short) 6);
        var response = new ListOffsetsResponseData()
                .setTopics(List.of(new ListOffsetsTopicResponse().setName("t").setPartitions(List.of(found, refused))));

        assertBothWays(
                Apis.LIST_OFFSETS.request(),
                0,
                request,
                "ffffffff000000010001740000000100000003fffffffffffffffe00000001");
        assertThat(HexFormat.of().formatHex(Apis.LIST_OFFSETS.response().toBytes(response, (short) 0)))
                .isEqualTo("000000010001740000000200000003000000000001000000000000000900000004000600000000");
    }

    @Test
    void offsetCommitV1() {
        var commit = new OffsetCommitRequestPartition()
                .setPartitionIndex(3)
                .setCommittedOffset(4)
                .setCommittedMetadata("x");
        var request = new OffsetCommitRequestData()
                .setGroupId("g")
                .setGenerationIdOrMemberEpoch(2)
                .setMemberId("m")
                .setTopics(List.of(new OffsetCommitRequestTopic().setName("t").setPartitions(List.of(commit))));
        var refused = new OffsetCommitResponsePartition().setPartitionIndex(3).setErrorCode((short) 22);
        var response = new OffsetCommitResponseData()
                .setTopics(List.of(new OffsetCommitResponseTopic().setName("t").setPartitions(List.of(refused))));

        assertBothWays(
                Apis.OFFSET_COMMIT.request(),
                1,
                request,
                "0001670000000200016d0000000100017400000001000000030000000000000004ffffffffffffffff000178");
        assertBothWays(Apis.OFFSET_COMMIT.response(), 1, response, "0000000100017400000001000000030016");
    }

    private static <M> void assertBothWays(MessageCodec<M> codec, int version, M message, String hex) {
        assertThat(HexFormat.of().formatHex(codec.toBytes(message, (short) version)))
                .isEqualTo(hex);
        assertThat(codec.read(ByteBuffer.wrap(HexFormat.of().parseHex(hex)), (short) version))
                .isEqualTo(message);
    }
}
