package dev.klamm.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponsePartition;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponseTopic;
import org.junit.jupiter.api.Test;

class ResponseErrorsTest {
    @Test
    void findsAnErrorAtAnyDepthOfGeneratedAndDeclaredMessages() {
        var healthy = new MetadataResponsePartition().setReplicaNodes(List.of(1));
        var leaderless = new MetadataResponsePartition().setErrorCode((short) 5);
        var metadata = new MetadataResponseData();
        metadata.topics().add(new MetadataResponseTopic().setName("t").setPartitions(List.of(healthy, leaderless)));
        var stopped = new StopReplica.Response((short) 0, List.of(new StopReplica.PartitionResult("t", 0, (short) 74)));

        assertThat(ResponseErrors.firstIn(metadata)).isEqualTo((short) 5);
        assertThat(ResponseErrors.firstIn(stopped)).isEqualTo((short) 74);
        assertThat(ResponseErrors.firstIn(ControllerSamples.LEADER_AND_ISR_RESPONSE))
                .isEqualTo((short) 1);
    }
}
