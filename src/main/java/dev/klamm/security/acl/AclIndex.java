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

/** The ACLs of one resource type. Immutable. A look-up by name takes two hash look-ups and one binary search. */
final class AclIndex {
    static final AclIndex NONE = new AclIndex(Map.of(), new TreeMap<>());

    /** A prefixed pattern. {@code shorter} is the longest other pattern that is a prefix of it. */
    private record Prefix(
            String text, PatternAcls rules, @Nullable Prefix shorter) {}

    private final Map<String, PatternAcls> literal;
    private final SortedMap<String, PatternAcls> prefixed;
    private final String[] prefixTexts;
    private final Prefix[] prefixes;

    private AclIndex(Map<String, PatternAcls> literal, SortedMap<String, PatternAcls> prefixed) {
        this.literal = literal;
        this.prefixed = prefixed;
        prefixTexts = prefixed.keySet().toArray(String[]::new);
        prefixes = new Prefix[prefixTexts.length];
        Prefix previous = null;
        int index = 0;
        for (Map.Entry<String, PatternAcls> next : prefixed.entrySet()) {
            previous = new Prefix(next.getKey(), next.getValue(), longestMatchIn(previous, next.getKey()));
            prefixes[index++] = previous;
        }
    }

    /** A pattern without entries is removed. */
    AclIndex with(Map<ResourcePattern, Set<StoredAcl>> changes) {
        var nextLiteral = new HashMap<>(literal);
        var nextPrefixed = new TreeMap<>(prefixed);
        changes.forEach((pattern, entries) -> (pattern.patternType() == LITERAL ? nextLiteral : nextPrefixed)
                .compute(pattern.name(), (name, old) -> entries.isEmpty() ? null : new PatternAcls(pattern, entries)));
        return new AclIndex(nextLiteral, nextPrefixed);
    }

    Map<String, PatternAcls> of(PatternType kind) {
        return kind == LITERAL ? literal : prefixed;
    }

    void evaluate(String name, AclEvaluation evaluation) {
        evaluateLiteral(name, evaluation);
        evaluatePrefix(name, evaluation);
    }

    /** Evaluates the patterns that match every name with this prefix. */
    void evaluatePrefix(String start, AclEvaluation evaluation) {
        evaluateLiteral(ResourcePattern.WILDCARD_RESOURCE, evaluation);
        // A name's prefix sorts before the name, and every string between the two has that prefix too.
        int found = Arrays.binarySearch(prefixTexts, start);
        int floor = found >= 0 ? found : -found - 2;
        for (Prefix match = floor < 0 ? null : longestMatchIn(prefixes[floor], start);
                match != null;
                match = match.shorter) {
            evaluation.add(match.rules);
        }
    }

    private void evaluateLiteral(String name, AclEvaluation evaluation) {
        PatternAcls patternAcls = literal.get(name);
        if (patternAcls != null) {
            evaluation.add(patternAcls);
        }
    }

    private static @Nullable Prefix longestMatchIn(@Nullable Prefix chain, String name) {
        Prefix candidate = chain;
        while (candidate != null && !name.startsWith(candidate.text)) {
            candidate = candidate.shorter;
        }
        return candidate;
    }
}
