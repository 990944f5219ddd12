package dev.klamm.metrics;

import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.stream.Stream;

/** The series of one metric in one scrape, for label values that come and go, such as topics and groups. */
public final class MetricTable {
    static final int MAX_LABEL_CHARS = 249;

    private final Map<List<String>, Double> series = new HashMap<>();
    private final Queue<Map.Entry<List<String>, Double>> largestDistinctSeries =
            new PriorityQueue<>(Map.Entry.comparingByValue());
    private int distinctCount;

    MetricTable() {}

    /** Values with the same labels are summed. */
    public void add(double value, String... labels) {
        series.merge(shorten(labels), value, Double::sum);
    }

    /** For labels that are added only once. Only the greatest values are kept, so any number may be added. */
    public void addDistinct(double value, String... labels) {
        distinctCount++;
        if (largestDistinctSeries.size() == Metrics.MAX_SERIES_PER_NAME) {
            if (value <= largestDistinctSeries.element().getValue()) {
                return;
            }
            largestDistinctSeries.remove();
        }
        largestDistinctSeries.add(Map.entry(shorten(labels), value));
    }

    int size() {
        return series.size() + distinctCount;
    }

    /** The series with the greatest values, which matter most when not all can be exported. */
    List<Map.Entry<List<String>, Double>> greatest(int count) {
        return Stream.concat(series.entrySet().stream(), largestDistinctSeries.stream())
                .sorted(Map.Entry.<List<String>, Double>comparingByValue().reversed())
                .limit(count)
                .toList();
    }

    private static List<String> shorten(String[] labels) {
        return Arrays.stream(labels).map(MetricTable::shorten).toList();
    }

    static String shorten(String label) {
        if (label.length() <= MAX_LABEL_CHARS) {
            return label;
        }
        String suffix = "~" + HexFormat.of().toHexDigits(label.hashCode());
        int end = MAX_LABEL_CHARS - suffix.length();
        return label.substring(0, Character.isHighSurrogate(label.charAt(end - 1)) ? end - 1 : end) + suffix;
    }
}
