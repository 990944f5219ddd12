package dev.klamm.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.controller.term.ClusterEvent;
import java.util.List;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class TimelineTest {
    private final Timeline timeline = new Timeline(1, () -> 0);

    @Test
    void similarChangesMergeIntoOneEventUntilItIsSettled() {
        for (int partition = 0; partition < 10_000; partition++) {
            timeline.record(new ClusterEvent.IsrChanged(new TopicPartition("t", partition), List.of(1, 2), List.of(1)));
        }
        timeline.settle();
        timeline.record(new ClusterEvent.IsrChanged(new TopicPartition("t", 7), List.of(1, 2), List.of(1)));
        timeline.record(new ClusterEvent.LeaderChanged(new TopicPartition("t", 7), -1, 3, false));

        assertThat(timeline.newestFirst())
                .extracting(TimelineEvent::message)
                .containsExactly(
                        "No broker can lead t-7.",
                        "Broker 2 left the in-sync replicas of t-7.",
                        "Broker 2 left the in-sync replicas of 10000 partitions.");
        assertThat(timeline.newestFirst().get(2).partitions()).hasSize(5);
    }

    @Test
    void keepsTheNewestReceivedEventsWithoutDuplicates() {
        var other = new Timeline(2, () -> 0);
        for (int id = 0; id < 1200; id++) {
            other.record(new ClusterEvent.BrokerJoined(id));
            if (id % 400 == 399) {
                timeline.merge(other.settle());
                timeline.merge(other.settled());
            }
        }

        assertThat(timeline.newestFirst())
                .hasSize(Timeline.MAX_EVENTS)
                .extracting(TimelineEvent::brokerId)
                .startsWith(1199)
                .endsWith(200);
    }
}
