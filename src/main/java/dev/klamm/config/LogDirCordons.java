package dev.klamm.config;

import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * What a value of {@code cordoned.log.dirs} means for one broker. The broker registers this, so that the controller
 * reads a value exactly as the broker does.
 *
 * @param paths the log directories, absolute
 * @param spellings the same directories as {@code log.dirs} has them, in the same order
 * @param atStart the value in the broker's file
 */
public record LogDirCordons(List<String> paths, List<String> spellings, List<String> atStart) {
    public static final String ALL = "*";
    /** For a broker that is down, or does not register its directories. Only {@link #ALL} cordons it. */
    public static final LogDirCordons UNKNOWN = new LogDirCordons(List.of(), List.of(), List.of());

    /** The paths that the value names. An entry that has left {@code log.dirs} since it was stored is ignored. */
    public List<String> pathsIn(List<String> value) {
        return value.contains(ALL)
                ? paths
                : value.stream()
                        .flatMap(entry -> pathOf(entry).stream())
                        .distinct()
                        .toList();
    }

    public boolean coversBroker(List<String> value) {
        return value.contains(ALL) || (!paths.isEmpty() && pathsIn(value).containsAll(paths));
    }

    public Optional<String> pathOf(String entry) {
        return IntStream.range(0, paths.size())
                .filter(i -> isSame(entry, paths.get(i)) || isSame(entry, spellings.get(i)))
                .mapToObj(paths::get)
                .findFirst();
    }

    /** What is wrong with a new value, as in "names ...". */
    Optional<String> faultOf(List<String> value) {
        if (value.contains(ALL)) {
            return value.size() == 1 ? Optional.empty() : Optional.of("names directories beside *");
        }
        return value.stream()
                .filter(entry -> pathOf(entry).isEmpty())
                .findFirst()
                .map(entry -> "names " + SettingAssignment.quote(entry) + ", which is not in log.dirs");
    }

    String fix() {
        return "Give * alone, or some of " + String.join(", ", paths) + ".";
    }

    private static boolean isSame(String one, String other) {
        return one.replaceFirst("/+$", "").equals(other.replaceFirst("/+$", ""));
    }
}
