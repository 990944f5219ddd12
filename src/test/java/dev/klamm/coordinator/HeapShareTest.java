package dev.klamm.coordinator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.metadata.ClusterImage;
import dev.klamm.protocol.UpdateMetadata;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;

class HeapShareTest {
    private static final List<Integer> THREE = List.of(1, 2, 3);

    @Test
    void aBrokerKeepsRoomForThePartitionsThatItFollows() {
        assertThat(shareOfBroker1(THREE, 1, 2, 3)).isEqualTo(200);
        assertThat(shareOfBroker1(THREE, 1, 1, 3)).isEqualTo(400);
        assertThat(shareOfBroker1(THREE, 1, 1, 1)).isEqualTo(600);
    }

    @Test
    void aLoneBrokerPlansWithAllOfItsHeap() {
        assertThat(shareOfBroker1(List.of(1), 1, 1)).isEqualTo(600);
        assertThat(CoordinatorTopic.heapShare(ClusterImage.EMPTY, "state", 1, 600))
                .isEqualTo(600);
    }

    private static long shareOfBroker1(List<Integer> replicas, int... leaders) {
        List<UpdateMetadata.Partition> partitions = IntStream.range(0, leaders.length)
                .mapToObj(index ->
                        new UpdateMetadata.Partition(index, 1, leaders[index], 0, replicas, 0, replicas, List.of()))
                .toList();
        var topic = new UpdateMetadata.Topic("state", Uuid.randomUuid(), partitions);
        ClusterImage image = ClusterImage.EMPTY.with(
                new UpdateMetadata.Request(1, false, UpdateMetadata.FULL, 1, 0, List.of(topic), List.of(), 0));
        return CoordinatorTopic.heapShare(image, "state", 1, 600);
    }
}
