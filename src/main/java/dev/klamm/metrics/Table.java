package dev.klamm.metrics;

import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;

/** The series of one name at one scrape, for labels that come and go, such as topics and groups. */
public final class Table {
    static final int MAX_LABEL_CHARS = 249;

    private final Map<List<String>, Double> series = new HashMap<>();

    Table() {}

    /** Values with the same labels are summed. */
    public void add(double value, String... labels) {
        series.merge(Arrays.stream(labels).map(Table::shorten).toList(), value, Double::sum);
    }

    int size() {
        return series.size();
    }

    /** Where there are too many, the greatest are those that somebody is looking for. */
    List<Map.Entry<List<String>, Double>> greatest(int count) {
        return series.entrySet().stream()
                .sorted(Map.Entry.<List<String>, Double>comparingByValue().reversed())
                .limit(count)
                .toList();
    }

    private static String shorten(String label) {
        if (label.length() <= MAX_LABEL_CHARS) {
            return label;
        }
        String suffix = "~" + HexFormat.of().toHexDigits(label.hashCode());
        int end = MAX_LABEL_CHARS - suffix.length();
        return label.substring(0, Character.isHighSurrogate(label.charAt(end - 1)) ? end - 1 : end) + suffix;
    }
}
