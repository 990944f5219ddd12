package dev.klamm.cli.tool;

import static java.util.stream.Collectors.joining;

import dev.klamm.json.JsonMapper;
import dev.klamm.ops.Quantities;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * Formats Java records as text or JSON, with control characters escaped. A component's name is its heading and its key,
 * so renaming one breaks users' scripts. In text, a number whose name ends in "bytes" is shown as a size.
 */
final class OutputFormat {
    private static final String GAP = "  ";

    private OutputFormat() {}

    static String table(List<? extends Record> rows) {
        List<RecordComponent> columns = JsonMapper.componentsOf(rows.get(0));
        List<List<String>> lines = new ArrayList<>();
        lines.add(columns.stream().map(OutputFormat::heading).toList());
        rows.forEach(row ->
                lines.add(columns.stream().map(column -> cell(column, row)).toList()));
        return aligned(lines);
    }

    /** A line for each plain component, and below them a table for each list of records. */
    static String details(Record record) {
        List<List<String>> lines = new ArrayList<>();
        List<String> tables = new ArrayList<>();
        for (RecordComponent component : JsonMapper.componentsOf(record)) {
            if (!holdsRows(component)) {
                lines.add(List.of(heading(component), cell(component, record)));
            } else if (JsonMapper.valueOf(component, record) instanceof List<?> rows && !rows.isEmpty()) {
                tables.add(table(rows.stream().map(Record.class::cast).toList()));
            }
        }
        return Stream.concat(Stream.of(aligned(lines)), tables.stream()).collect(joining("\n"));
    }

    /** JSON on one line. */
    static String json(Object value) {
        // Any control character that is left is inside a string, where our escapes are also valid JSON.
        return Terminal.escape(JsonMapper.encode(value)) + "\n";
    }

    private static String aligned(List<List<String>> lines) {
        int[] widths = new int[lines.isEmpty() ? 0 : lines.get(0).size()];
        for (List<String> line : lines) {
            for (int i = 0; i < widths.length; i++) {
                widths[i] = Math.max(widths[i], line.get(i).length());
            }
        }
        var text = new StringBuilder();
        for (List<String> line : lines) {
            for (int i = 0; i < widths.length - 1; i++) {
                text.append(line.get(i))
                        .append(" ".repeat(widths[i] - line.get(i).length()))
                        .append(GAP);
            }
            text.append(line.get(widths.length - 1)).append('\n');
        }
        return text.toString();
    }

    private static String heading(RecordComponent component) {
        return component.getName().replaceAll("(?=[A-Z])", "-").toUpperCase(Locale.ROOT);
    }

    private static String cell(RecordComponent column, Record row) {
        Object value = JsonMapper.valueOf(column, row);
        String text;
        if (value instanceof Long bytes
                && column.getName().toLowerCase(Locale.ROOT).endsWith("bytes")) {
            text = Quantities.size(bytes);
        } else if (value instanceof Collection<?> items) {
            text = items.stream().map(String::valueOf).collect(joining(","));
        } else if (value instanceof Boolean yes) {
            text = yes ? "yes" : "no";
        } else {
            text = value == null ? "" : value.toString();
        }
        return text.isEmpty() ? "-" : Terminal.escape(text);
    }

    private static boolean holdsRows(RecordComponent component) {
        return component.getGenericType() instanceof ParameterizedType list
                && list.getActualTypeArguments()[0] instanceof Class<?> item
                && item.isRecord();
    }
}
