package dev.klamm.group.streams;

import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.common.message.StreamsGroupHeartbeatResponseData.Endpoint;
import org.apache.kafka.common.message.StreamsGroupHeartbeatResponseData.EndpointToPartitions;
import org.apache.kafka.common.message.StreamsGroupHeartbeatResponseData.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Tells the members which instance has which partitions, so that they can route interactive queries. It lists the
 * targets, which cover every partition. A client counts a topic's partitions in this list, so while one that is changing
 * hands were left out, it would look for keys in the wrong partition and find nothing.
 */
final class EndpointDirectory {
    private int epoch;
    private @Nullable List<EndpointToPartitions> cached;

    /** It is stored with the group, so no number is used for two contents, whichever broker coordinates. */
    int epoch() {
        return epoch;
    }

    void restore(int storedEpoch) {
        epoch = storedEpoch;
        cached = null;
    }

    /** Null stands for no member. */
    void onMemberChanged(@Nullable StreamsMember before, @Nullable StreamsMember after) {
        if (!entryOf(before).equals(entryOf(after))) {
            restore(epoch + 1);
        }
    }

    /** A topic may gain partitions while the tasks stay the same. */
    void onPartitionsChanged(Collection<StreamsMember> members) {
        if (members.stream()
                .anyMatch(
                        member -> !entryOf(member).isEmpty() && member.target().size() > 0)) {
            restore(epoch + 1);
        }
    }

    /** Responses share the list, and must not modify it. */
    List<EndpointToPartitions> list(Collection<StreamsMember> members, TopologyLayout layout) {
        if (cached == null) {
            cached = members.stream()
                    .flatMap(member -> Stream.ofNullable(member.profile().endpoint())
                            .map(endpoint -> new EndpointToPartitions()
                                    .setUserEndpoint(new Endpoint()
                                            .setHost(endpoint.host())
                                            .setPort(endpoint.port()))
                                    .setActivePartitions(
                                            partitionsOf(member.target().active(), layout))
                                    .setStandbyPartitions(
                                            partitionsOf(member.target().standby(), layout))))
                    .toList();
        }
        return cached;
    }

    private static List<TopicPartition> partitionsOf(Set<TaskId> tasks, TopologyLayout layout) {
        return layout.inputsOf(tasks).entrySet().stream()
                .map(topic -> new TopicPartition().setTopic(topic.getKey()).setPartitions(topic.getValue()))
                .toList();
    }

    private static List<Record> entryOf(@Nullable StreamsMember member) {
        return member == null || member.profile().endpoint() == null
                ? List.of()
                : List.of(member.profile().endpoint(), member.target());
    }
}
