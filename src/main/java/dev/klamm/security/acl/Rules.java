package dev.klamm.security.acl;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.resource.ResourcePattern;
import org.jspecify.annotations.Nullable;

/** The ACLs of one resource pattern, by principal. Immutable. */
final class Rules {
    static final String EVERYONE = "User:*";

    private final List<Rule> all;
    private final Map<String, List<Rule>> byPrincipal = new HashMap<>();

    Rules(ResourcePattern pattern, Set<StoredEntry> entries) {
        all = entries.stream().map(entry -> Rule.of(pattern, entry)).toList();
        for (Rule rule : all) {
            byPrincipal
                    .computeIfAbsent(rule.acl().entry().principal(), principal -> new ArrayList<>(1))
                    .add(rule);
        }
    }

    List<Rule> all() {
        return all;
    }

    void applyTo(Verdict verdict) {
        verdict.noteAcls();
        apply(byPrincipal.get(verdict.principal()), verdict);
        apply(byPrincipal.get(EVERYONE), verdict);
    }

    private static void apply(@Nullable List<Rule> rules, Verdict verdict) {
        if (rules == null) {
            return;
        }
        for (Rule rule : rules) {
            verdict.consider(rule);
        }
    }
}
