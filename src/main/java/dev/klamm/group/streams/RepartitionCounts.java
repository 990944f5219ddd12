package dev.klamm.group.streams;

import static java.util.Comparator.comparingInt;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.function.ToIntFunction;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.Subtopology;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.TopicInfo;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.Topology;

/**
 * Derives the partitions of repartition topics. One whose count the application leaves open gets that of the widest
 * input of any subtopology that writes to it.
 */
final class RepartitionCounts {
    private record Input(Subtopology reader, int partitions) {}

    private RepartitionCounts() {}

    /** Leaves out the topics whose count follows from nothing. Each subtopology is visited once, so cycles do no harm. */
    static Map<String, Integer> of(Topology topology, ToIntFunction<String> partitionsOfSource) {
        Map<String, Integer> counts = new HashMap<>();
        Map<String, List<Subtopology>> readers = new HashMap<>();
        Queue<Input> widestFirst =
                new PriorityQueue<>(comparingInt(Input::partitions).reversed());
        for (Subtopology subtopology : topology.subtopologies()) {
            subtopology
                    .sourceTopics()
                    .forEach(topic -> widestFirst.add(new Input(subtopology, partitionsOfSource.applyAsInt(topic))));
            for (TopicInfo topic : subtopology.repartitionSourceTopics()) {
                readers.computeIfAbsent(topic.name(), name -> new ArrayList<>()).add(subtopology);
                if (topic.partitions() > 0) {
                    counts.put(topic.name(), topic.partitions());
                    widestFirst.add(new Input(subtopology, topic.partitions()));
                }
            }
        }
        Set<String> visited = new HashSet<>();
        while (!widestFirst.isEmpty()) {
            Input input = widestFirst.remove();
            if (visited.add(input.reader().subtopologyId())) {
                for (String sink : input.reader().repartitionSinkTopics()) {
                    if (readers.containsKey(sink) && counts.putIfAbsent(sink, input.partitions()) == null) {
                        readers.get(sink).forEach(reader -> widestFirst.add(new Input(reader, input.partitions())));
                    }
                }
            }
        }
        return counts;
    }
}
