package dev.klamm.bench;

import java.util.Locale;
import java.util.Map;

/** Klamm's ratios to the better Kafka as an SVG picture: one bar for each figure, on a logarithmic scale. */
final class RatioChart {
    private static final int ROW = 20;
    private static final int TOP = 44;
    private static final int WIDTH = 860;
    private static final int PARITY_X = 420;
    private static final double PIXELS_PER_DOUBLING = 75;
    private static final String STYLE = "text{font:12px sans-serif;fill:#222}line{stroke:#ccc}";

    private RatioChart() {}

    static String of(Map<ReportRow, Double> advantages) {
        int height = TOP + ROW * advantages.size() + ROW / 2;
        StringBuilder svg = new StringBuilder();
        add(svg, "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %d %d'><style>%s</style>", WIDTH, height, STYLE);
        add(svg, "<rect width='%d' height='%d' fill='#fff'/>", WIDTH, height);
        add(svg, "<text x='%d' y='16'>Times better than the better Kafka</text>", PARITY_X);
        for (int ratio = 1; ratio <= 32; ratio *= 2) {
            add(svg, "<line x1='%1$.0f' x2='%1$.0f' y1='%2$d' y2='%3$d'/>", xOf(ratio), TOP - 4, height);
            add(svg, "<text x='%.0f' y='%d' text-anchor='middle'>%d×</text>", xOf(ratio), TOP - 8, ratio);
        }
        int y = TOP;
        for (Map.Entry<ReportRow, Double> row : advantages.entrySet()) {
            addBar(svg, row.getKey(), row.getValue(), y);
            y += ROW;
        }
        return svg.append("</svg>\n").toString();
    }

    private static void addBar(StringBuilder svg, ReportRow figure, double advantage, int y) {
        double end = xOf(advantage);
        String colour = advantage >= 1 ? "#2a7f62" : "#d08a1e";
        add(svg, "<text x='8' y='%d'>%s</text>", y + 13, figure.label.replace("`", ""));
        add(
                svg,
                "<rect x='%.0f' y='%d' width='%.0f' height='14' fill='%s'/>",
                Math.min(end, PARITY_X),
                y + 2,
                Math.abs(end - PARITY_X),
                colour);
        add(svg, "<text x='%.0f' y='%d'>%s×</text>", Math.max(end, PARITY_X) + 6, y + 13, ReportRow.rounded(advantage));
    }

    private static double xOf(double ratio) {
        return PARITY_X + PIXELS_PER_DOUBLING * Math.log(Math.max(0.5, Math.min(ratio, 40))) / Math.log(2);
    }

    @SuppressWarnings("AnnotateFormatMethod")
    private static void add(StringBuilder svg, String format, Object... values) {
        svg.append(String.format(Locale.ROOT, format, values)).append('\n');
    }
}
