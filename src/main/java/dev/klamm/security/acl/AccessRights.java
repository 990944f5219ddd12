package dev.klamm.security.acl;

import static org.apache.kafka.common.resource.PatternType.LITERAL;
import static org.apache.kafka.common.resource.PatternType.PREFIXED;
import static org.apache.kafka.common.resource.ResourceType.CLUSTER;

import dev.klamm.security.acl.AclDecision.Reason;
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

/** What one principal may do from one address, according to the current ACLs. Any thread may call it. */
public final class AccessRights {
    /** The one name that a resource of the type Cluster has. */
    public static final String CLUSTER_NAME = "kafka-cluster";

    private final Authorizer authorizer;
    private final String principal;
    private final String host;
    private final byte @Nullable [] address;
    private final boolean superUser;

    AccessRights(Authorizer authorizer, String principal, String host, boolean superUser) {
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

    /** A decision that was made after reading this version stays valid until the version changes. */
    public long version() {
        return authorizer.version();
    }

    public boolean allow(AclOperation operation, ResourceType type, String name) {
        return (granted(type, name) & OperationBits.bit(operation)) != 0;
    }

    public boolean allowOnCluster(AclOperation operation) {
        return allow(operation, CLUSTER, CLUSTER_NAME);
    }

    /** For the protocol's authorized-operations fields. */
    public int operationsOn(ResourceType type, String name) {
        return granted(type, name) & OperationBits.on(type);
    }

    /**
     * Whether there is any name, in use or not, on which the operation is allowed. It may read all ACLs of the type.
     */
    public boolean allowOnSome(AclOperation operation, ResourceType type) {
        return superUser || grantsOnAllNames(type).anyMatch(granted -> (granted & OperationBits.bit(operation)) != 0);
    }

    /** Whether it is allowed on all names, in use or not. It may read all ACLs of the type. */
    public boolean allowOnEvery(AclOperation operation, ResourceType type) {
        return superUser || grantsOnAllNames(type).allMatch(granted -> (granted & OperationBits.bit(operation)) != 0);
    }

    /** The decision of {@link #allow}, with its reason. The host {@code *} stands for an unknown address. */
    AclDecision explain(AclOperation operation, ResourceType type, String name) {
        if (superUser) {
            return new AclDecision(Reason.SUPER_USER, List.of());
        }
        List<ParsedAcl> considered = new ArrayList<>();
        AclEvaluation evaluation = newEvaluation(considered);
        int bit = OperationBits.bit(operation);
        boolean allowed = (granted(type, name, evaluation) & bit) != 0;
        List<ParsedAcl> allowing = considered.stream()
                .filter(parsed -> (parsed.allowed() & bit) != 0)
                .toList();
        List<ParsedAcl> denying = considered.stream()
                .filter(parsed -> (parsed.denied() & bit) != 0)
                .toList();

        List<AclBinding> denials = aclsOf(denying, evaluation::applies);
        if (!denials.isEmpty()) {
            return new AclDecision(Reason.DENIED, denials);
        }
        List<AclBinding> addressDependent = aclsOf(allowed ? denying : allowing, this::mayApplyFromUnknownAddress);
        if (!addressDependent.isEmpty()) {
            return new AclDecision(Reason.DEPENDS_ON_ADDRESS, addressDependent);
        } else if (!allowed) {
            return new AclDecision(Reason.NOT_ALLOWED, List.of());
        }
        List<AclBinding> permissions = aclsOf(allowing, evaluation::applies);
        return new AclDecision(permissions.isEmpty() ? Reason.NO_ACL_FOUND : Reason.ALLOWED, permissions);
    }

    private boolean mayApplyFromUnknownAddress(ParsedAcl parsed) {
        return host.equals(ParsedAcl.ANY_HOST)
                && (parsed.range() == null
                        ? AclLint.ofHost(parsed.acl().entry().host()).isEmpty()
                        : authorizer.matchesRanges());
    }

    private static List<AclBinding> aclsOf(List<ParsedAcl> rules, Predicate<ParsedAcl> test) {
        return rules.stream().filter(test).map(ParsedAcl::acl).toList();
    }

    /**
     * The granted operations for each class of names that the ACLs can tell apart: each literal name, each prefix, and
     * the empty prefix for all other names.
     */
    private IntStream grantsOnAllNames(ResourceType type) {
        AclIndex index = authorizer.patternsOf(type);
        IntStream byPrefix = Stream.concat(Stream.of(""), index.of(PREFIXED).keySet().stream())
                .mapToInt(prefix -> {
                    var evaluation = newEvaluation(null);
                    index.evaluatePrefix(prefix, evaluation);
                    return evaluation.operations(authorizer.isOpenWithoutAcls());
                });
        return IntStream.concat(byPrefix, index.of(LITERAL).keySet().stream().mapToInt(name -> granted(type, name)));
    }

    private int granted(ResourceType type, String name) {
        return superUser ? OperationBits.EVERY : granted(type, name, newEvaluation(null));
    }

    private int granted(ResourceType type, String name, AclEvaluation evaluation) {
        authorizer.patternsOf(type).evaluate(name, evaluation);
        return evaluation.operations(authorizer.isOpenWithoutAcls());
    }

    private AclEvaluation newEvaluation(@Nullable List<ParsedAcl> considered) {
        return new AclEvaluation(principal, host, authorizer.matchesRanges() ? address : null, considered);
    }
}
