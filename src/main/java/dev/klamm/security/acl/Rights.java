package dev.klamm.security.acl;

import static org.apache.kafka.common.resource.PatternType.LITERAL;
import static org.apache.kafka.common.resource.PatternType.PREFIXED;
import static org.apache.kafka.common.resource.ResourceType.CLUSTER;

import dev.klamm.security.acl.Decision.Reason;
import io.netty.util.NetUtil;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.resource.ResourceType;
import org.jspecify.annotations.Nullable;

/** What one principal may do from one address, by the ACLs of the moment. Any thread may ask. */
public final class Rights {
    /** The one name that a resource of the type Cluster has. */
    public static final String CLUSTER_NAME = "kafka-cluster";

    private final Authorizer authorizer;
    private final String principal;
    private final String host;
    private final byte @Nullable [] address;
    private final boolean superUser;

    Rights(Authorizer authorizer, String principal, String host, boolean superUser) {
        this.authorizer = authorizer;
        this.principal = principal;
        this.host = host;
        this.address = NetUtil.createByteArrayFromIpAddressString(host);
        this.superUser = superUser;
    }

    /** With its type, as in {@code User:alice}. */
    public String principal() {
        return principal;
    }

    public String host() {
        return host;
    }

    public boolean isSuperUser() {
        return superUser;
    }

    /** While this stays the same, so does every answer that was given after it was read. */
    public long edition() {
        return authorizer.edition();
    }

    public boolean allow(AclOperation operation, ResourceType type, String name) {
        return (granted(type, name) & Operations.bit(operation)) != 0;
    }

    public boolean allowOnCluster(AclOperation operation) {
        return allow(operation, CLUSTER, CLUSTER_NAME);
    }

    /** For the protocol's authorized-operations fields. */
    public int operationsOn(ResourceType type, String name) {
        return granted(type, name) & Operations.on(type);
    }

    /** Whether there is any name, in use or not, on which the operation is allowed. It may read all ACLs of the type. */
    public boolean allowOnSome(AclOperation operation, ResourceType type) {
        return superUser || grantsOnAllNames(type).anyMatch(granted -> (granted & Operations.bit(operation)) != 0);
    }

    /** Whether it is allowed on all names, in use or not. It may read all ACLs of the type. */
    public boolean allowOnEvery(AclOperation operation, ResourceType type) {
        return superUser || grantsOnAllNames(type).allMatch(granted -> (granted & Operations.bit(operation)) != 0);
    }

    /** What {@link #allow} answers, and why. The host {@code *} stands for an address that is not known. */
    Decision explain(AclOperation operation, ResourceType type, String name) {
        if (superUser) {
            return new Decision(Reason.SUPER_USER, List.of());
        }
        List<Rule> considered = new ArrayList<>();
        Verdict verdict = newVerdict(considered);
        int bit = Operations.bit(operation);
        boolean allowed = (granted(type, name, verdict) & bit) != 0;
        List<Rule> allowing =
                considered.stream().filter(rule -> (rule.allowed() & bit) != 0).toList();
        List<Rule> denying =
                considered.stream().filter(rule -> (rule.denied() & bit) != 0).toList();

        List<AclBinding> denials = aclsOf(denying, verdict::applies);
        if (!denials.isEmpty()) {
            return new Decision(Reason.DENIED, denials);
        }
        List<AclBinding> exceptions = aclsOf(allowed ? denying : allowing, this::mayApplyFromUnknownAddress);
        if (!exceptions.isEmpty()) {
            return new Decision(Reason.DEPENDS_ON_ADDRESS, exceptions);
        } else if (!allowed) {
            return new Decision(Reason.NOT_ALLOWED, List.of());
        }
        List<AclBinding> permissions = aclsOf(allowing, verdict::applies);
        return new Decision(permissions.isEmpty() ? Reason.NO_ACL_FOUND : Reason.ALLOWED, permissions);
    }

    private boolean mayApplyFromUnknownAddress(Rule rule) {
        return host.equals(Rule.ANY_HOST)
                && (rule.range() == null
                        ? Flaws.ofHost(rule.acl().entry().host()).isEmpty()
                        : authorizer.matchesRanges());
    }

    private static List<AclBinding> aclsOf(List<Rule> rules, Predicate<Rule> test) {
        return rules.stream().filter(test).map(Rule::acl).toList();
    }

    /** Any name is either a literal pattern's, or is treated as its longest prefix is, which may be the empty one. */
    private IntStream grantsOnAllNames(ResourceType type) {
        Patterns patterns = authorizer.patternsOf(type);
        IntStream byPrefix = Stream.concat(Stream.of(""), patterns.of(PREFIXED).keySet().stream())
                .mapToInt(prefix -> {
                    var verdict = newVerdict(null);
                    patterns.judgeFamily(prefix, verdict);
                    return verdict.operations(authorizer.isOpenWithoutAcls());
                });
        return IntStream.concat(byPrefix, patterns.of(LITERAL).keySet().stream().mapToInt(name -> granted(type, name)));
    }

    private int granted(ResourceType type, String name) {
        return superUser ? Operations.EVERY : granted(type, name, newVerdict(null));
    }

    private int granted(ResourceType type, String name, Verdict verdict) {
        authorizer.patternsOf(type).judge(name, verdict);
        return verdict.operations(authorizer.isOpenWithoutAcls());
    }

    private Verdict newVerdict(@Nullable List<Rule> considered) {
        return new Verdict(principal, host, authorizer.matchesRanges() ? address : null, considered);
    }
}
