package dev.klamm.security.acl;

import static org.apache.kafka.common.resource.PatternType.LITERAL;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.jspecify.annotations.Nullable;

/** The ACLs of one type of resource. Immutable. A name's are found with two hash look-ups and one binary search. */
final class Patterns {
    static final Patterns NONE = new Patterns(Map.of(), new TreeMap<>());

    /** Linked to the longest other prefix that it starts with. */
    private record Prefix(
            String text, Rules rules, @Nullable Prefix shorter) {}

    private final Map<String, Rules> literal;
    private final SortedMap<String, Rules> prefixed;
    private final String[] prefixTexts;
    private final Prefix[] prefixes;

    private Patterns(Map<String, Rules> literal, SortedMap<String, Rules> prefixed) {
        this.literal = literal;
        this.prefixed = prefixed;
        prefixTexts = prefixed.keySet().toArray(String[]::new);
        prefixes = new Prefix[prefixTexts.length];
        Prefix previous = null;
        int index = 0;
        for (Map.Entry<String, Rules> next : prefixed.entrySet()) {
            previous = new Prefix(next.getKey(), next.getValue(), longestIn(previous, next.getKey()));
            prefixes[index++] = previous;
        }
    }

    /** A pattern without entries is removed. */
    Patterns with(Map<ResourcePattern, Set<StoredEntry>> changes) {
        var nextLiteral = new HashMap<>(literal);
        var nextPrefixed = new TreeMap<>(prefixed);
        changes.forEach((pattern, entries) -> (pattern.patternType() == LITERAL ? nextLiteral : nextPrefixed)
                .compute(pattern.name(), (name, old) -> entries.isEmpty() ? null : new Rules(pattern, entries)));
        return new Patterns(nextLiteral, nextPrefixed);
    }

    Map<String, Rules> of(PatternType kind) {
        return kind == LITERAL ? literal : prefixed;
    }

    void judge(String name, Verdict verdict) {
        judgeLiteral(name, verdict);
        judgeFamily(name, verdict);
    }

    /** By the patterns that match every name that starts with the text. */
    void judgeFamily(String start, Verdict verdict) {
        judgeLiteral(ResourcePattern.WILDCARD_RESOURCE, verdict);
        // What a name starts with sorts before it, and whatever lies between the two starts with it as well.
        int found = Arrays.binarySearch(prefixTexts, start);
        int floor = found >= 0 ? found : -found - 2;
        for (Prefix match = floor < 0 ? null : longestIn(prefixes[floor], start);
                match != null;
                match = match.shorter) {
            match.rules.applyTo(verdict);
        }
    }

    private void judgeLiteral(String name, Verdict verdict) {
        Rules rules = literal.get(name);
        if (rules != null) {
            rules.applyTo(verdict);
        }
    }

    private static @Nullable Prefix longestIn(@Nullable Prefix chain, String name) {
        Prefix candidate = chain;
        while (candidate != null && !name.startsWith(candidate.text)) {
            candidate = candidate.shorter;
        }
        return candidate;
    }
}
