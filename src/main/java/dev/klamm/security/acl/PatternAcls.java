package dev.klamm.security.acl;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.resource.ResourcePattern;
import org.jspecify.annotations.Nullable;

/** The ACLs of one resource pattern, by principal. Immutable. */
final class PatternAcls {
    static final String EVERYONE = "User:*";

    private final List<ParsedAcl> all;
    private final Map<String, List<ParsedAcl>> byPrincipal = new HashMap<>();

    PatternAcls(ResourcePattern pattern, Set<StoredAcl> entries) {
        all = entries.stream().map(entry -> ParsedAcl.of(pattern, entry)).toList();
        for (ParsedAcl parsedAcl : all) {
            byPrincipal
                    .computeIfAbsent(parsedAcl.acl().entry().principal(), principal -> new ArrayList<>(1))
                    .add(parsedAcl);
        }
    }

    List<ParsedAcl> all() {
        return all;
    }

    void applyTo(AclEvaluation aclEvaluation) {
        aclEvaluation.noteAcls();
        apply(byPrincipal.get(aclEvaluation.principal()), aclEvaluation);
        apply(byPrincipal.get(EVERYONE), aclEvaluation);
    }

    private static void apply(@Nullable List<ParsedAcl> rules, AclEvaluation aclEvaluation) {
        if (rules == null) {
            return;
        }
        for (ParsedAcl parsedAcl : rules) {
            aclEvaluation.consider(parsedAcl);
        }
    }
}
