package dev.klamm.cli.tool;

import static dev.klamm.admin.plan.KafkaClusterAdmin.await;
import static org.apache.kafka.common.acl.AclPermissionType.ALLOW;
import static org.apache.kafka.common.acl.AclPermissionType.DENY;
import static org.apache.kafka.common.resource.PatternType.LITERAL;
import static org.apache.kafka.common.resource.PatternType.PREFIXED;
import static org.apache.kafka.common.resource.ResourceType.CLUSTER;
import static org.apache.kafka.common.resource.ResourceType.GROUP;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;
import static org.apache.kafka.common.resource.ResourceType.TRANSACTIONAL_ID;

import dev.klamm.security.acl.AclNames;
import dev.klamm.security.acl.Rights;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AccessControlEntryFilter;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourcePatternFilter;
import org.apache.kafka.common.resource.ResourceType;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "acls", description = "List, add and remove ACLs.")
final class AclsCommand {
    record Acl(
            String resourceType,
            String name,
            String pattern,
            String permission,
            String principal,
            String operation,
            String host) {
        static Acl of(AclBinding acl) {
            return new Acl(
                    AclNames.of(acl.pattern().resourceType()),
                    acl.pattern().name(),
                    AclNames.of(acl.pattern().patternType()),
                    AclNames.of(acl.entry().permissionType()),
                    acl.entry().principal(),
                    AclNames.of(acl.entry().operation()),
                    acl.entry().host());
        }
    }

    static final class Resource {
        @Option(names = "--topic", paramLabel = "NAME", description = "A topic, or * for all.")
        @Nullable
        String topic;

        @Option(names = "--group", paramLabel = "ID", description = "A group, or * for all.")
        @Nullable
        String group;

        @Option(names = "--transactional-id", paramLabel = "ID", description = "A transactional id, or * for all.")
        @Nullable
        String transactionalId;

        @Option(names = "--cluster", description = "The cluster itself.")
        boolean cluster;

        ResourcePattern pattern(boolean prefixed) {
            PatternType kind = prefixed ? PREFIXED : LITERAL;
            if (topic != null) {
                return new ResourcePattern(TOPIC, topic, kind);
            } else if (group != null) {
                return new ResourcePattern(GROUP, group, kind);
            }
            return transactionalId != null
                    ? new ResourcePattern(TRANSACTIONAL_ID, transactionalId, kind)
                    : new ResourcePattern(CLUSTER, Rights.CLUSTER_NAME, kind);
        }
    }

    /** What {@code allow} and {@code deny} share. */
    static final class Entries {
        @Parameters(
                index = "0",
                paramLabel = "PRINCIPAL",
                description = "Such as alice, User:alice, or * for everyone.")
        String principal = "";

        @Parameters(
                index = "1..*",
                arity = "1..*",
                paramLabel = "OPERATION",
                description =
                        "Read, Write, Create, Delete, Alter, Describe, DescribeConfigs, AlterConfigs, ClusterAction, IdempotentWrite or All.")
        List<String> operations = new ArrayList<>();

        @ArgGroup(multiplicity = "1")
        Resource resource = new Resource();

        @Option(names = "--prefixed", description = "Every resource whose name starts like this.")
        boolean prefixed;

        @Option(names = "--host", paramLabel = "ADDRESS", description = "Only from this IP address.")
        String host = "*";
    }

    private static final Comparator<Acl> IN_ORDER = Comparator.comparing(Acl::resourceType)
            .thenComparing(Acl::name)
            .thenComparing(Acl::principal)
            .thenComparing(Acl::toString);

    private final Session session;

    AclsCommand(Session session) {
        this.session = session;
    }

    @Command(description = "List all ACLs, or those that bear on one resource, with wildcards and prefixes.")
    void list(
            @ArgGroup @Nullable Resource resource,
            @Option(names = "--principal", paramLabel = "PRINCIPAL", description = "Only those that name it.") @Nullable
                    String principal) {
        ResourcePattern named = resource == null ? null : resource.pattern(false);
        print(await(session.admin()
                .describeAcls(new AclBindingFilter(
                        named == null
                                ? ResourcePatternFilter.ANY
                                : new ResourcePatternFilter(named.resourceType(), named.name(), PatternType.MATCH),
                        new AccessControlEntryFilter(
                                principal == null ? null : typed(principal),
                                null,
                                AclOperation.ANY,
                                AclPermissionType.ANY)))
                .values()));
    }

    @Command(description = "Let a principal do something.")
    void allow(@Mixin Entries entries) {
        add(entries, ALLOW);
    }

    @Command(description = "Forbid a principal something, whatever else is allowed.")
    void deny(@Mixin Entries entries) {
        add(entries, DENY);
    }

    @Command(description = "Remove a principal's ACLs: all, or those with exactly this resource and operation.")
    void remove(
            @Parameters(paramLabel = "PRINCIPAL") String principal,
            @ArgGroup @Nullable Resource resource,
            @Option(names = "--prefixed", description = "The resource's name is a prefix.") boolean prefixed,
            @Option(names = "--operation", paramLabel = "OPERATION", description = "Only those for this operation.")
                    @Nullable
                    String operation,
            @Mixin Consent consent) {
        var filter = new AclBindingFilter(
                resource == null
                        ? new ResourcePatternFilter(ResourceType.ANY, null, prefixed ? PREFIXED : PatternType.ANY)
                        : resource.pattern(prefixed).toFilter(),
                new AccessControlEntryFilter(
                        typed(principal),
                        null,
                        operation == null ? AclOperation.ANY : operationOf(operation),
                        AclPermissionType.ANY));
        Collection<AclBinding> matches =
                await(session.admin().describeAcls(filter).values());
        if (matches.isEmpty()) {
            throw new Failure(Failure.Kind.NOT_FOUND, "No ACL matches.", "See: klamm acls list");
        }
        print(matches);
        if (consent.isGiven(session, "Remove these ACLs?")) {
            // Exactly those that were shown, and none that was added meanwhile.
            await(session.admin()
                    .deleteAcls(matches.stream().map(AclBinding::toFilter).toList())
                    .all());
            session.note("Removed.");
        }
    }

    private void add(Entries entries, AclPermissionType permission) {
        List<AclBinding> acls = entries.operations.stream()
                .map(operation -> new AclBinding(
                        entries.resource.pattern(entries.prefixed),
                        new AccessControlEntry(
                                typed(entries.principal), entries.host, operationOf(operation), permission)))
                .distinct()
                .toList();
        await(session.admin().createAcls(acls).all());
        print(acls);
    }

    private void print(Collection<AclBinding> acls) {
        session.print(acls.stream().map(Acl::of).sorted(IN_ORDER).toList(), "There are no such ACLs.");
    }

    private static String typed(String principal) {
        return principal.contains(":") ? principal : "User:" + principal;
    }

    private static AclOperation operationOf(String name) {
        try {
            return AclNames.parse(AclOperation.class, name);
        } catch (IllegalArgumentException e) {
            throw new Failure(Failure.Kind.USAGE, String.valueOf(e.getMessage()), "");
        }
    }
}
