package dev.klamm.security.acl;

import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Kafka's names of operations, permissions and resource types: {@code DescribeConfigs} for {@code DESCRIBE_CONFIGS}.
 */
public final class AclNames {
    private AclNames() {}

    public static String of(Enum<?> constant) {
        var name = new StringBuilder();
        for (String word : constant.name().split("_", -1)) {
            name.append(word.charAt(0)).append(word.substring(1).toLowerCase(Locale.ROOT));
        }
        return name.toString();
    }

    /** Ignores case, underscores and dashes. Refuses the constants that only filters use. */
    public static <E extends Enum<E>> E parse(Class<E> type, String name) {
        String letters = name.replace("_", "").replace("-", "");
        List<E> choices = Stream.of(type.getEnumConstants())
                .filter(constant -> !Set.of("UNKNOWN", "ANY", "MATCH").contains(constant.name()))
                .toList();
        return choices.stream()
                .filter(constant -> of(constant).equalsIgnoreCase(letters))
                .findAny()
                .orElseThrow(() -> new IllegalArgumentException(name + " is not one of "
                        + choices.stream().map(AclNames::of).collect(Collectors.joining(", ")) + "."));
    }
}
