package dev.klamm.differential;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** An intended difference, with its row in the manual. The head of {@link #FILE} describes the format. */
record KnownDifference(String release, String requests, String explanation, List<Shape> shapes) {
    static final Path FILE = Path.of("src/test/resources/known-differences.txt");

    /** A {@link Difference} as it is printed, in which {@code *} stands for any text and {@code {a|b}} for a or b. */
    record Shape(String text, Pattern pattern) {
        Shape(String text) {
            this(
                    text,
                    Pattern.compile(Stream.of(text.split("(?<=[*{|}])|(?=[*{|}])", -1))
                            .map(Shape::toRegex)
                            .collect(joining())));
        }

        boolean fits(Difference difference) {
            return pattern.matcher(difference.toString()).matches();
        }

        private static String toRegex(String part) {
            return switch (part) {
                case "*" -> ".*";
                case "{" -> "(";
                case "|" -> "|";
                case "}" -> ")";
                default -> Pattern.quote(part);
            };
        }
    }

    static List<KnownDifference> all() {
        List<KnownDifference> known = new ArrayList<>();
        String release = "";
        for (String line : lines()) {
            if (line.startsWith("Kafka ")) {
                release = line.substring("Kafka ".length());
            } else if (line.startsWith(" ")) {
                known.get(known.size() - 1).shapes.add(new Shape(line.strip()));
            } else if (!line.isEmpty() && !line.startsWith("#")) {
                String[] cells = line.split(": ", 2);
                known.add(new KnownDifference(release, cells[0], cells[1], new ArrayList<>()));
            }
        }
        return known;
    }

    private static List<String> lines() {
        try {
            return Files.readAllLines(FILE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
