package dev.klamm.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.controller.term.ClusterEvent;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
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
    void aSuspicionCountsAtOnceAndOutlastsAnyNumberOfEvents() {
        timeline.record(new ClusterEvent.ControllerElected(1, 1));
        timeline.record(new ClusterEvent.BrokerSuspected(3));
        assertThat(timeline.suspects()).containsExactly(3);

        for (int round = 0; round < Timeline.MAX_EVENTS + 10; round++) {
            timeline.record(new ClusterEvent.IsrChanged(new TopicPartition("t", 0), List.of(1, 2), List.of(1)));
            timeline.settle();
        }
        var started = new Timeline(2, () -> 0);
        started.merge(timeline.settled());

        assertThat(started.newestFirst()).hasSize(Timeline.MAX_EVENTS);
        assertThat(started.suspects()).containsExactly(3);
        timeline.record(new ClusterEvent.BrokerAnsweredAgain(3));
        started.merge(timeline.settle());
        assertThat(started.suspects()).isEmpty();
    }

    @Test
    void aNewControllerReportsOnlyWhatHasChangedAndItsVerdictsAloneCount() {
        var clock = new AtomicLong();
        var deposed = new Timeline(1, clock::incrementAndGet);
        var successor = new Timeline(2, clock::incrementAndGet);
        deposed.record(new ClusterEvent.ControllerElected(1, 1));
        deposed.record(new ClusterEvent.BrokerJoined(7));
        List.of(3, 4, 5).forEach(id -> deposed.record(new ClusterEvent.BrokerSuspected(id)));
        successor.merge(deposed.settle());

        successor.record(new ClusterEvent.ControllerElected(2, 2));
        // A suspect that leads nothing is not announced. The suspicion of broker 7 was never published.
        successor.recordTakeover(List.of(1, 2, 3, 8), List.of(1, 2, 3, 4, 6, 7));
        List.of(1, 3).forEach(id -> successor.record(new ClusterEvent.BrokerSuspected(id)));
        List.of(2, 4, 6).forEach(id -> successor.record(new ClusterEvent.BrokerConfirmed(id)));
        assertThat(successor.settle())
                .extracting(TimelineEvent::message)
                .containsExactly(
                        "Broker 2 became the controller, in epoch 2.",
                        "Broker 5 left the cluster.",
                        "Broker 8 left the cluster.",
                        "Broker 6 joined the cluster.",
                        "Broker 7 stopped answering.",
                        "Broker 1 stopped answering.",
                        "Broker 3 still does not answer.",
                        "Broker 4 answers again.");

        deposed.record(new ClusterEvent.BrokerAnsweredAgain(3));
        deposed.record(new ClusterEvent.BrokerSuspected(2));
        successor.merge(deposed.settle());
        assertThat(successor.suspects()).containsExactlyInAnyOrder(1, 3, 7);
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
