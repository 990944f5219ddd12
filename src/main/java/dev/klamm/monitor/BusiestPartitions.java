package dev.klamm.monitor;

import dev.klamm.metadata.TopicInfo;
import dev.klamm.monitor.BrokerVitals.PartitionRate;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;

/** Finds the partition that steadily gets the most records, in each of the topics that are busy on this broker. */
final class BusiestPartitions {
    /** Below both rates a partition is no burden, however unevenly its topic is written. */
    private static final double BUSY_RECORDS_PER_SECOND = 1000;

    private static final double BUSY_BYTES_PER_SECOND = 1 << 20;
    private static final int MAX_TOPICS = 10;

    /** A partition's rate is its lowest in this many steps, so that a burst does not count. */
    private static final int STEPS = 3;

    private record Reading(long timeMs, long highWatermark) {}

    private Map<TopicPartition, List<Reading>> readings = Map.of();
    private List<PartitionRate> busiest = List.of();

    /** @param highWatermarksOf gives those of a topic's partitions that this broker leads, by their index */
    void add(long nowMs, Map<String, TrafficRates> topicRates, Function<String, Map<Integer, Long>> highWatermarksOf) {
        Map<TopicPartition, List<Reading>> next = new HashMap<>();
        List<PartitionRate> found = new ArrayList<>();
        for (Map.Entry<String, TrafficRates> topic : busyTopics(topicRates)) {
            Map<Integer, List<Reading>> led = new HashMap<>();
            highWatermarksOf.apply(topic.getKey()).forEach((index, highWatermark) -> {
                var partition = new TopicPartition(topic.getKey(), index);
                List<Reading> earlier = readings.getOrDefault(partition, List.of());
                List<Reading> latest =
                        new ArrayList<>(earlier.subList(Math.max(0, earlier.size() - STEPS), earlier.size()));
                latest.add(new Reading(nowMs, highWatermark));
                next.put(partition, latest);
                led.put(index, latest);
            });
            busiestOf(topic.getKey(), topic.getValue(), led).ifPresent(found::add);
        }
        readings = next;
        busiest = List.copyOf(found);
    }

    List<PartitionRate> latest() {
        return busiest;
    }

    private static Optional<PartitionRate> busiestOf(
            String topic, TrafficRates rates, Map<Integer, List<Reading>> led) {
        double offsetsPerSecond = led.values().stream()
                .filter(each -> each.size() > 1)
                .mapToDouble(each -> rateOfStep(each, each.size() - 1))
                .sum();
        // The marker of a transaction takes an offset, and is no record.
        double recordsPerOffset = offsetsPerSecond > rates.recordsIn() ? rates.recordsIn() / offsetsPerSecond : 1;
        double bytesPerRecord = rates.bytesIn() / rates.recordsIn();
        return led.entrySet().stream()
                .filter(each -> each.getValue().size() > STEPS)
                .map(each -> new PartitionRate(topic, each.getKey(), recordsPerOffset * lowestRate(each.getValue())))
                .max(Comparator.comparingDouble(PartitionRate::recordsPerSecond))
                .filter(rate -> isBusy(rate.recordsPerSecond(), rate.recordsPerSecond() * bytesPerRecord));
    }

    /** The internal topics are left out: each group and each transactional id has to use one partition. */
    private static List<Map.Entry<String, TrafficRates>> busyTopics(Map<String, TrafficRates> topicRates) {
        return topicRates.entrySet().stream()
                .filter(topic -> !TopicInfo.isInternal(topic.getKey())
                        && isBusy(topic.getValue().recordsIn(), topic.getValue().bytesIn()))
                .sorted(Comparator.comparingDouble(topic -> -topic.getValue().bytesIn()))
                .limit(MAX_TOPICS)
                .toList();
    }

    private static boolean isBusy(double recordsPerSecond, double bytesPerSecond) {
        return recordsPerSecond >= BUSY_RECORDS_PER_SECOND || bytesPerSecond >= BUSY_BYTES_PER_SECOND;
    }

    private static double lowestRate(List<Reading> readings) {
        return IntStream.rangeClosed(1, STEPS)
                .mapToDouble(step -> rateOfStep(readings, step))
                .min()
                .orElseThrow();
    }

    /** Offsets a second, in the step that ends with this reading. */
    private static double rateOfStep(List<Reading> readings, int step) {
        Reading from = readings.get(step - 1);
        Reading to = readings.get(step);
        return 1000.0
                * (double) (to.highWatermark() - from.highWatermark())
                / (double) Math.max(1, to.timeMs() - from.timeMs());
    }
}
