package dev.klamm.group.assignor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.metadata.ClusterImage;
import dev.klamm.protocol.UpdateMetadata;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;

class AssignableTopicsTest {
    private static final Uuid ORDERS = new Uuid(1, 1);
    private static final PartitionId FIRST = new PartitionId(ORDERS, 0);

    @Test
    void racksOutlastABrokersRestartAndFollowAReassignmentWithoutAChangeOfTheTopics() {
        var image = new AtomicReference<>(imageOf(List.of(1, 2, 3), List.of(1, 2)));
        Supplier<AssignableTopics> topics = AssignableTopics.following(image::get);
        AssignableTopics first = topics.get();
        assertThat(first.racksOf(FIRST)).containsOnly("rack1", "rack2");

        image.set(imageOf(List.of(2, 3), List.of(1, 2)));
        assertThat(topics.get()).isSameAs(first);
        assertThat(first.racksOf(FIRST)).containsOnly("rack1", "rack2");

        image.set(imageOf(List.of(2, 3), List.of(2, 3)));
        assertThat(topics.get()).isSameAs(first);
        assertThat(first.racksOf(FIRST)).containsOnly("rack2", "rack3");
        assertThat(first.racksOf(new PartitionId(ORDERS, 1))).isEmpty();
    }

    private static ClusterImage imageOf(List<Integer> live, List<Integer> replicas) {
        var partition = new UpdateMetadata.Partition(0, 1, live.get(0), 0, replicas, 0, replicas, List.of());
        return ClusterImage.EMPTY.with(new UpdateMetadata.Request(
                1,
                false,
                UpdateMetadata.FULL,
                1,
                1,
                List.of(new UpdateMetadata.Topic("orders", ORDERS, List.of(partition))),
                live.stream()
                        .map(id -> new UpdateMetadata.Broker(id, List.of(), "rack" + id))
                        .toList(),
                0));
    }
}
