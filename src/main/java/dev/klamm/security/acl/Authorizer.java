package dev.klamm.security.acl;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.common.security.auth.KafkaPrincipal;

/** This broker's copy of the cluster's ACLs. One thread changes it, and any may read it. */
public final class Authorizer {
    private final Set<String> superUsers;
    private final boolean openWithoutAcls;
    private volatile Map<ResourceType, Patterns> byType = Map.of();
    private volatile long edition;

    public Authorizer(Set<String> superUsers, boolean openWithoutAcls) {
        this.superUsers = superUsers;
        this.openWithoutAcls = openWithoutAcls;
    }

    /** Follows every later change of the ACLs. */
    public Rights rightsOf(KafkaPrincipal principal, String host) {
        String name = principal.getPrincipalType() + ":" + principal.getName();
        return new Rights(this, name, host, superUsers.contains(name));
    }

    public List<AclBinding> find(AclBindingFilter filter) {
        List<AclBinding> found = new ArrayList<>();
        forEachPattern((pattern, rules) -> {
            if (filter.patternFilter().matches(pattern)) {
                rules.entries().stream()
                        .filter(filter.entryFilter()::matches)
                        .forEach(entry -> found.add(new AclBinding(pattern, entry)));
            }
        });
        return found;
    }

    /** Gives each pattern these entries in place of its own. */
    @SuppressWarnings("NonAtomicVolatileUpdate") // There is one writer.
    void put(Map<ResourcePattern, Set<AccessControlEntry>> changes) {
        Map<ResourceType, Patterns> next = new EnumMap<>(ResourceType.class);
        next.putAll(byType);
        changes.entrySet().stream()
                .collect(Collectors.groupingBy(
                        change -> change.getKey().resourceType(),
                        Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)))
                .forEach((type, ofType) -> next.put(type, patternsOf(type).with(ofType)));
        byType = next;
        edition++;
    }

    void forEachPattern(BiConsumer<ResourcePattern, Rules> action) {
        byType.forEach((type, patterns) -> {
            for (PatternType kind : AclZnodes.KINDS) {
                patterns.of(kind).forEach((name, rules) -> action.accept(new ResourcePattern(type, name, kind), rules));
            }
        });
    }

    Patterns patternsOf(ResourceType type) {
        return byType.getOrDefault(type, Patterns.NONE);
    }

    boolean isOpenWithoutAcls() {
        return openWithoutAcls;
    }

    /** Rises with each change of the ACLs. */
    public long edition() {
        return edition;
    }
}
