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
final class AclIndex {
    static final AclIndex NONE = new AclIndex(Map.of(), new TreeMap<>());

    /** Linked to the longest other prefix that it starts with. */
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
            previous = new Prefix(next.getKey(), next.getValue(), longestIn(previous, next.getKey()));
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

    void evaluate(String name, AclEvaluation aclEvaluation) {
        evaluateLiteral(name, aclEvaluation);
        evaluatePrefix(name, aclEvaluation);
    }

    /** By the patterns that match every name that starts with the text. */
    void evaluatePrefix(String start, AclEvaluation aclEvaluation) {
        evaluateLiteral(ResourcePattern.WILDCARD_RESOURCE, aclEvaluation);
        // What a name starts with sorts before it, and whatever lies between the two starts with it as well.
        int found = Arrays.binarySearch(prefixTexts, start);
        int floor = found >= 0 ? found : -found - 2;
        for (Prefix match = floor < 0 ? null : longestIn(prefixes[floor], start);
                match != null;
                match = match.shorter) {
            match.rules.applyTo(aclEvaluation);
        }
    }

    private void evaluateLiteral(String name, AclEvaluation aclEvaluation) {
        PatternAcls patternAcls = literal.get(name);
        if (patternAcls != null) {
            patternAcls.applyTo(aclEvaluation);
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
