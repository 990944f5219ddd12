package dev.klamm.telemetry;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * Writes what clients pushed as Prometheus text. A registry would refuse the whole scrape over one client's choice of
 * name, type or value. Here distinct names stay distinct, and a metric's type follows from its name alone.
 */
final class TelemetryText {
    private static final String STANDARD = "org.apache.kafka.";
    private static final Pattern NAME = Pattern.compile("[A-Za-z][A-Za-z0-9_./-]*");
    private static final Pattern NOT_IN_LABEL_NAME = Pattern.compile("[^A-Za-z0-9_]");
    /** Those that the broker or Prometheus adds, or to which Prometheus gives a meaning. */
    private static final Set<String> RESERVED_LABELS =
            Set.of("user", "client_id", "client_instance_id", "group_id", "job", "instance", "le", "quantile");

    private record Line(String clientLabels, PushedSeries series) {}

    private TelemetryText() {}

    /** By OpenTelemetry's rule for the names of instruments. */
    static boolean isValidName(String name) {
        return NAME.matcher(name).matches();
    }

    /** No metric of the broker's own has either prefix. X starts an escape, so no two names give the same result. */
    static String metricName(String pushed) {
        boolean isStandard = pushed.startsWith(STANDARD);
        var name = new StringBuilder(isStandard ? "klamm_telemetry_" : "klamm_custom_telemetry_");
        pushed.substring(isStandard ? STANDARD.length() : 0).chars().forEach(character -> {
            if (Character.isLowerCase(character) || Character.isDigit(character)) {
                name.append((char) character);
            } else if (character == '.') {
                name.append('_');
            } else {
                name.append('X').append(Integer.toHexString(character));
            }
        });
        return name.toString();
    }

    static String labelName(String pushed) {
        String name = NOT_IN_LABEL_NAME.matcher(pushed).replaceAll("_");
        boolean isFree = !name.isEmpty() && Character.isLetter(name.charAt(0)) && !RESERVED_LABELS.contains(name);
        return isFree ? name : "pushed_" + name;
    }

    static String of(List<InstanceMetrics> instances) {
        Map<String, List<Line>> linesByName = new TreeMap<>();
        for (InstanceMetrics instance : instances) {
            String labels = labelsOf(instance.client(), instance.group());
            for (PushedSeries series : instance.series()) {
                linesByName
                        .computeIfAbsent(series.name(), first -> new ArrayList<>())
                        .add(new Line(labels, series));
            }
        }
        var text = new StringBuilder();
        linesByName.forEach((pushed, lines) -> {
            String name = metricName(pushed);
            appendHeader(text, name, pushed);
            lines.forEach(line -> appendLine(text, name, line));
        });
        return text.toString();
    }

    /** The most heap that the series adds to a scrape, which is when no other series has its name. */
    static int sizeBytes(String clientLabels, PushedSeries series) {
        var text = new StringBuilder();
        String name = metricName(series.name());
        appendHeader(text, name, series.name());
        appendLine(text, name, new Line(clientLabels, series));
        return Character.BYTES * text.length();
    }

    static String labelsOf(TelemetryClient client, String group) {
        String labels = String.join(
                ",",
                label("client_id", client.clientId()),
                label("client_instance_id", client.instanceId().toString()),
                label("user", client.user()));
        return group.isEmpty() ? labels : labels + "," + label("group_id", group);
    }

    private static void appendHeader(StringBuilder text, String name, String pushed) {
        text.append("# HELP " + name + " What clients push as " + pushed + ".\n");
        text.append("# TYPE " + name + (name.endsWith("_total") ? " counter\n" : " gauge\n"));
    }

    private static void appendLine(StringBuilder text, String name, Line line) {
        text.append(name).append('{').append(line.clientLabels);
        List<String> labels = line.series.labels();
        for (int i = 0; i < labels.size(); i += 2) {
            text.append(',').append(label(labels.get(i), labels.get(i + 1)));
        }
        text.append("} ").append(line.series.value()).append('\n');
    }

    /** Values hold no control characters, and so no line breaks. */
    private static String label(String name, String value) {
        return name + "=\"" + value.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
    }
}
