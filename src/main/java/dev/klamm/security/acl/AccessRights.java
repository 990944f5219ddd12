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

/** What one principal may do from one address, by the ACLs of the moment. Any thread may ask. */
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

    /** While this stays the same, so does every answer that was given after it was read. */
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

    /** Whether there is any name, in use or not, on which the operation is allowed. It may read all ACLs of the type. */
    public boolean allowOnSome(AclOperation operation, ResourceType type) {
        return superUser || grantsOnAllNames(type).anyMatch(granted -> (granted & OperationBits.bit(operation)) != 0);
    }

    /** Whether it is allowed on all names, in use or not. It may read all ACLs of the type. */
    public boolean allowOnEvery(AclOperation operation, ResourceType type) {
        return superUser || grantsOnAllNames(type).allMatch(granted -> (granted & OperationBits.bit(operation)) != 0);
    }

    /** What {@link #allow} answers, and why. The host {@code *} stands for an address that is not known. */
    AclDecision explain(AclOperation operation, ResourceType type, String name) {
        if (superUser) {
            return new AclDecision(Reason.SUPER_USER, List.of());
        }
        List<ParsedAcl> considered = new ArrayList<>();
        AclEvaluation aclEvaluation = newVerdict(considered);
        int bit = OperationBits.bit(operation);
        boolean allowed = (granted(type, name, aclEvaluation) & bit) != 0;
        List<ParsedAcl> allowing = considered.stream()
                .filter(parsedAcl -> (parsedAcl.allowed() & bit) != 0)
                .toList();
        List<ParsedAcl> denying = considered.stream()
                .filter(parsedAcl -> (parsedAcl.denied() & bit) != 0)
                .toList();

        List<AclBinding> denials = aclsOf(denying, aclEvaluation::applies);
        if (!denials.isEmpty()) {
            return new AclDecision(Reason.DENIED, denials);
        }
        List<AclBinding> exceptions = aclsOf(allowed ? denying : allowing, this::mayApplyFromUnknownAddress);
        if (!exceptions.isEmpty()) {
            return new AclDecision(Reason.DEPENDS_ON_ADDRESS, exceptions);
        } else if (!allowed) {
            return new AclDecision(Reason.NOT_ALLOWED, List.of());
        }
        List<AclBinding> permissions = aclsOf(allowing, aclEvaluation::applies);
        return new AclDecision(permissions.isEmpty() ? Reason.NO_ACL_FOUND : Reason.ALLOWED, permissions);
    }

    private boolean mayApplyFromUnknownAddress(ParsedAcl parsedAcl) {
        return host.equals(ParsedAcl.ANY_HOST)
                && (parsedAcl.range() == null
                        ? AclLint.ofHost(parsedAcl.acl().entry().host()).isEmpty()
                        : authorizer.matchesRanges());
    }

    private static List<AclBinding> aclsOf(List<ParsedAcl> rules, Predicate<ParsedAcl> test) {
        return rules.stream().filter(test).map(ParsedAcl::acl).toList();
    }

    /** Any name is either a literal pattern's, or is treated as its longest prefix is, which may be the empty one. */
    private IntStream grantsOnAllNames(ResourceType type) {
        AclIndex aclIndex = authorizer.patternsOf(type);
        IntStream byPrefix = Stream.concat(Stream.of(""), aclIndex.of(PREFIXED).keySet().stream())
                .mapToInt(prefix -> {
                    var aclEvaluation = newVerdict(null);
                    aclIndex.evaluatePrefix(prefix, aclEvaluation);
                    return aclEvaluation.operations(authorizer.isOpenWithoutAcls());
                });
        return IntStream.concat(byPrefix, aclIndex.of(LITERAL).keySet().stream().mapToInt(name -> granted(type, name)));
    }

    private int granted(ResourceType type, String name) {
        return superUser ? OperationBits.EVERY : granted(type, name, newVerdict(null));
    }

    private int granted(ResourceType type, String name, AclEvaluation aclEvaluation) {
        authorizer.patternsOf(type).evaluate(name, aclEvaluation);
        return aclEvaluation.operations(authorizer.isOpenWithoutAcls());
    }

    private AclEvaluation newVerdict(@Nullable List<ParsedAcl> considered) {
        return new AclEvaluation(principal, host, authorizer.matchesRanges() ? address : null, considered);
    }
}
