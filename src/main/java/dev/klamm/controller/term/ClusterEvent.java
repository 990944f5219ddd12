package dev.klamm.controller.term;

import java.util.List;
import org.apache.kafka.common.TopicPartition;

/** Something that this broker saw or did as the controller, for metrics and the dashboard. */
public sealed interface ClusterEvent {
    record ControllerElected(int brokerId, int controllerEpoch) implements ClusterEvent {}

    record ControllerResigned(int brokerId, int controllerEpoch) implements ClusterEvent {}

    /** The brokers that were registered when this controller took over. Any of them may have been so for long. */
    record BrokersFound(List<Integer> brokerIds) implements ClusterEvent {}

    record BrokerJoined(int brokerId) implements ClusterEvent {}

    record BrokerLeft(int brokerId) implements ClusterEvent {}

    record BrokerSuspected(int brokerId) implements ClusterEvent {}

    /** The broker has answered this controller's first ping. An earlier controller may have suspected it. */
    record BrokerConfirmed(int brokerId) implements ClusterEvent {}

    record BrokerAnsweredAgain(int brokerId) implements ClusterEvent {}

    /** {@code leader} is -1 for none. An unclean leader was not known to hold every committed record. */
    record LeaderChanged(TopicPartition partition, int leader, int leaderEpoch, boolean unclean)
            implements ClusterEvent {}

    record IsrChanged(TopicPartition partition, List<Integer> before, List<Integer> after) implements ClusterEvent {}
}
