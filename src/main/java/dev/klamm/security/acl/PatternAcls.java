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
        for (ParsedAcl acl : all) {
            byPrincipal
                    .computeIfAbsent(acl.acl().entry().principal(), principal -> new ArrayList<>(1))
                    .add(acl);
        }
    }

    List<ParsedAcl> all() {
        return all;
    }

    @Nullable
    List<ParsedAcl> of(String principal) {
        return byPrincipal.get(principal);
    }
}
