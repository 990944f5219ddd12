package dev.klamm.security.acl;

import static org.apache.kafka.common.acl.AclOperation.ALTER_CONFIGS;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE_CONFIGS;
import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.apache.kafka.common.acl.AclOperation.WRITE;
import static org.apache.kafka.common.acl.AclPermissionType.ALLOW;
import static org.apache.kafka.common.acl.AclPermissionType.DENY;
import static org.apache.kafka.common.resource.PatternType.LITERAL;
import static org.apache.kafka.common.resource.PatternType.PREFIXED;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.metadata.Features;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourcePatternFilter;
import org.apache.kafka.common.security.auth.KafkaPrincipal;
import org.junit.jupiter.api.Test;

class AccessRightsTest {
    private static final List<AclOperation> OPERATIONS =
            List.of(READ, WRITE, DESCRIBE, ALTER_CONFIGS, DESCRIBE_CONFIGS, AclOperation.ALL);

    @Test
    void decisionsAreThoseOfAScanOfAllAcls() {
        for (int seed = 0; seed < 300; seed++) {
            var random = new Random(seed);
            boolean open = random.nextBoolean();
            List<AclBinding> acls = Stream.generate(() -> randomAcl(random))
                    .limit(random.nextInt(14))
                    .toList();
            AccessRights rights = rightsOfAlice(open, acls);
            for (AclOperation operation : OPERATIONS.subList(0, 5)) {
                List<Boolean> decisions = new ArrayList<>();
                for (String name : allNames(4)) {
                    boolean expected = scan(acls, open, operation, name);
                    decisions.add(expected);
                    if (rights.explain(operation, TOPIC, name).reason().allows() != expected) {
                        throw new AssertionError("Seed " + seed + ": the explanation of " + name + " is wrong.");
                    }
                    if (rights.allow(operation, TOPIC, name) != expected) {
                        throw new AssertionError("Seed " + seed + ": " + operation + " on " + name + " should be "
                                + expected + " by " + acls);
                    }
                }
                assertThat(rights.allowOnEvery(operation, TOPIC))
                        .as("every, seed %d", seed)
                        .isEqualTo(!decisions.contains(false));
                assertThat(rights.allowOnSome(operation, TOPIC))
                        .as("some, seed %d", seed)
                        .isEqualTo(decisions.contains(true));
            }
        }
    }

    @Test
    void noDenyAppliesToASuperUser() {
        var authorizer = new Authorizer(Set.of("User:root"), false, new Features());
        authorizer.put(Map.of(
                new ResourcePattern(TOPIC, "*", LITERAL),
                Set.of(StoredAcl.active(new AccessControlEntry("User:*", "*", AclOperation.ALL, DENY)))));

        assertThat(authorizer
                        .rightsOf(new KafkaPrincipal("User", "root"), "::1")
                        .allow(READ, TOPIC, "a"))
                .isTrue();
        assertThat(authorizer
                        .rightsOf(new KafkaPrincipal("Group", "root"), "::1")
                        .allow(READ, TOPIC, "a"))
                .isFalse();
    }

    private static boolean scan(List<AclBinding> acls, boolean open, AclOperation operation, String name) {
        var ofName = new ResourcePatternFilter(TOPIC, name, PatternType.MATCH);
        List<AccessControlEntry> entries = acls.stream()
                .filter(acl -> ofName.matches(acl.pattern()))
                .map(AclBinding::entry)
                .toList();
        if (entries.isEmpty()) {
            return open;
        }
        Set<AclOperation> implying = operation == DESCRIBE
                ? Set.of(READ, WRITE)
                : operation == DESCRIBE_CONFIGS ? Set.of(ALTER_CONFIGS) : Set.of();
        Set<AclPermissionType> said = entries.stream()
                .filter(entry ->
                        !entry.principal().equals("User:bob") && !entry.host().equals("10.0.0.2"))
                .filter(entry -> entry.operation() == operation
                        || entry.operation() == AclOperation.ALL
                        || (entry.permissionType() == ALLOW && implying.contains(entry.operation())))
                .map(AccessControlEntry::permissionType)
                .collect(Collectors.toSet());
        return said.equals(Set.of(ALLOW));
    }

    private static AccessRights rightsOfAlice(boolean open, List<AclBinding> acls) {
        var authorizer = new Authorizer(Set.of(), open, new Features());
        authorizer.put(acls.stream()
                .collect(Collectors.groupingBy(
                        AclBinding::pattern,
                        Collectors.mapping(acl -> StoredAcl.active(acl.entry()), Collectors.toSet()))));
        return authorizer.rightsOf(new KafkaPrincipal("User", "alice"), "10.0.0.1");
    }

    private static AclBinding randomAcl(Random random) {
        String name = oneOf(random, List.of("*", "a", "b", "aa", "ab", "ba", "aab", "aba", "abb"));
        return new AclBinding(
                new ResourcePattern(TOPIC, name, name.equals("*") || random.nextInt(3) == 0 ? LITERAL : PREFIXED),
                new AccessControlEntry(
                        oneOf(random, List.of("User:alice", "User:bob", "User:*")),
                        oneOf(random, List.of("*", "*", "10.0.0.1", "10.0.0.2")),
                        oneOf(random, OPERATIONS),
                        random.nextInt(4) == 0 ? DENY : ALLOW));
    }

    /** Includes a letter that no ACL has, so that each pattern matches some name that no longer pattern matches. */
    private static List<String> allNames(int maxLength) {
        List<String> names = new ArrayList<>(List.of("a", "b", "c"));
        for (int i = 0; names.get(i).length() < maxLength; i++) {
            names.addAll(List.of(names.get(i) + "a", names.get(i) + "b", names.get(i) + "c"));
        }
        return names;
    }

    private static <T> T oneOf(Random random, List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
