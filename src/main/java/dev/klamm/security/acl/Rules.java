package dev.klamm.security.acl;

import static org.apache.kafka.common.acl.AclPermissionType.ALLOW;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.jspecify.annotations.Nullable;

/** The ACLs of one resource pattern, by principal. Immutable. */
final class Rules {
    private static final String EVERYONE = "User:*";
    private static final String EVERYWHERE = "*";

    private record Rule(String host, int allowed, int denied) {}

    private final Set<AccessControlEntry> entries;
    private final Map<String, List<Rule>> byPrincipal = new HashMap<>();

    Rules(Set<AccessControlEntry> entries) {
        this.entries = entries;
        for (AccessControlEntry entry : entries) {
            Rule rule = entry.permissionType() == ALLOW
                    ? new Rule(entry.host(), Operations.implied(entry.operation()), Operations.NONE)
                    : new Rule(entry.host(), Operations.NONE, Operations.named(entry.operation()));
            byPrincipal
                    .computeIfAbsent(entry.principal(), principal -> new ArrayList<>(1))
                    .add(rule);
        }
    }

    Set<AccessControlEntry> entries() {
        return entries;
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
            if (rule.host.equals(EVERYWHERE) || rule.host.equals(verdict.host())) {
                verdict.add(rule.allowed, rule.denied);
            }
        }
    }
}
