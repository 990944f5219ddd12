package dev.klamm.group.streams;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** The work of one subtopology on one partition of each of its source topics. */
record TaskId(String subtopology, int partition) implements Comparable<TaskId> {
    @Override
    public int compareTo(TaskId other) {
        int order = subtopology.compareTo(other.subtopology);
        return order != 0 ? order : Integer.compare(partition, other.partition);
    }

    /** One entry for each subtopology with its partitions, both in order, as requests and records list tasks. */
    static <T> List<T> grouped(Collection<TaskId> tasks, BiFunction<String, List<Integer>, T> entry) {
        Map<String, List<Integer>> partitions = new LinkedHashMap<>();
        tasks.stream()
                .sorted()
                .forEach(task -> partitions
                        .computeIfAbsent(task.subtopology, id -> new ArrayList<>())
                        .add(task.partition));
        return partitions.entrySet().stream()
                .map(each -> entry.apply(each.getKey(), each.getValue()))
                .toList();
    }

    static Stream<TaskId> allOf(String subtopology, List<Integer> partitions) {
        return partitions.stream().map(partition -> new TaskId(subtopology, partition));
    }
}
