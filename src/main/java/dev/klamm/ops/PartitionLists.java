package dev.klamm.ops;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.kafka.common.TopicPartition;

/** Sorts and groups partitions, as requests and reports list them. */
public final class PartitionLists {
    public static final Comparator<TopicPartition> BY_NAME =
            Comparator.comparing(TopicPartition::topic).thenComparingInt(TopicPartition::partition);

    private PartitionLists() {}

    /** One entry for each topic, in the shape that most requests want. */
    public static <T> List<T> byTopic(
            Collection<TopicPartition> partitions, BiFunction<String, List<Integer>, T> entry) {
        return byTopic(partitions, TopicPartition::partition, entry);
    }

    /** One entry for each topic, from an entry for each of its partitions. */
    public static <P, T> List<T> byTopic(
            Collection<TopicPartition> partitions,
            Function<TopicPartition, P> partitionEntry,
            BiFunction<String, List<P>, T> topicEntry) {
        Map<String, List<P>> topics = partitions.stream()
                .collect(groupingBy(TopicPartition::topic, TreeMap::new, mapping(partitionEntry, toList())));
        return topics.entrySet().stream()
                .map(topic -> topicEntry.apply(topic.getKey(), topic.getValue()))
                .toList();
    }
}
