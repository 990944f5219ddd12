package dev.klamm.bench;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Collects the figures, prints each to the standard error as it arrives, and lays them out side by side at the end. */
final class Report {
    interface Stage {
        void run() throws Exception;
    }

    private final long startNanos = System.nanoTime();
    private final Map<String, Map<Figure, Double>> bySystem = new LinkedHashMap<>();
    private final List<String> notes = new ArrayList<>();
    private boolean failed;

    /** Keeps the median of each figure. */
    void add(String system, List<Map<Figure, Double>> rounds) {
        for (Figure figure : rounds.get(0).keySet().stream().sorted().toList()) {
            List<Double> values =
                    rounds.stream().map(round -> round.get(figure)).toList();
            double median = median(values);
            bySystem.computeIfAbsent(system, any -> new EnumMap<>(Figure.class)).put(figure, median);
            String each = values.stream().map(Figure::rounded).collect(joining("; ", " (", ")"));
            progress(system + ", " + figure.label + ": " + figure.format(median) + (values.size() > 1 ? each : ""));
        }
    }

    /** Notes a floor, and how far above it the systems measured so far are. */
    void addFloor(String process, Figure figure, List<Double> rounds) {
        double floor = median(rounds);
        StringBuilder text = new StringBuilder("The floor, a process that only " + process + ", takes ")
                .append(figure.format(floor))
                .append('.');
        bySystem.forEach((system, figures) -> {
            if (figures.containsKey(figure)) {
                text.append(" %s takes %s× that.".formatted(system, Figure.rounded(figures.get(figure) / floor)));
            }
        });
        note(text.toString());
    }

    void note(String text) {
        notes.add(text);
        progress(text);
    }

    /** A failure costs the figures of its stage, and no others. */
    void attempt(String name, Stage stage) {
        try {
            stage.run();
        } catch (Exception e) {
            failed = true;
            note("**" + name + " failed:** " + e);
            e.printStackTrace();
        }
    }

    boolean hasFailed() {
        return failed;
    }

    String toMarkdown() {
        StringBuilder text = new StringBuilder();
        text.append(row("figure", bySystem.keySet().stream(), "Klamm against the better Kafka", "goal"));
        text.append(row("---", bySystem.keySet().stream().map(system -> "---:"), "---:", "---"));
        for (Figure figure : Figure.values()) {
            if (bySystem.values().stream().anyMatch(figures -> figures.containsKey(figure))) {
                text.append(rowOf(figure));
            }
        }
        text.append("\n- ").append(Machine.describe()).append(".\n");
        notes.forEach(note -> text.append("- ").append(note).append('\n'));
        return text.toString();
    }

    /** Of the figures whose goal is a ratio. */
    String toChart() {
        Map<Figure, Double> advantages = new EnumMap<>(Figure.class);
        for (Figure figure : Figure.values()) {
            if (!Double.isNaN(figure.goalRatio) && !Double.isNaN(advantage(figure))) {
                advantages.put(figure, advantage(figure));
            }
        }
        return Chart.of(advantages);
    }

    private double ours(Figure figure) {
        return bySystem.getOrDefault(Klamm.NAME, Map.of()).getOrDefault(figure, Double.NaN);
    }

    private double advantage(Figure figure) {
        return bySystem.entrySet().stream()
                .filter(system ->
                        !system.getKey().equals(Klamm.NAME) && system.getValue().containsKey(figure))
                .mapToDouble(system ->
                        figure.advantage(ours(figure), system.getValue().get(figure)))
                .min()
                .orElse(Double.NaN);
    }

    private String rowOf(Figure figure) {
        double advantage = advantage(figure);
        return row(
                figure.label,
                bySystem.values().stream()
                        .map(figures -> figures.containsKey(figure) ? figure.format(figures.get(figure)) : ""),
                Double.isNaN(advantage) ? "" : Figure.rounded(advantage) + "×",
                figure.verdict(ours(figure), advantage));
    }

    private static String row(String label, Stream<String> systems, String ratio, String goal) {
        return "| %s | %s | %s | %s |\n".formatted(label, systems.collect(joining(" | ")), ratio, goal);
    }

    private void progress(String text) {
        System.err.printf("[%4.0f s] %s%n", (System.nanoTime() - startNanos) / 1e9, text);
    }

    static double median(List<Double> values) {
        List<Double> sorted = values.stream().sorted().toList();
        return (sorted.get(sorted.size() / 2) + sorted.get((sorted.size() - 1) / 2)) / 2;
    }
}
