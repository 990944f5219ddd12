package dev.klamm.security.acl;

import static org.apache.kafka.common.resource.PatternType.LITERAL;
import static org.apache.kafka.common.resource.PatternType.PREFIXED;
import static org.apache.kafka.common.resource.ResourceType.CLUSTER;

import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.resource.ResourceType;

/** What one principal may do from one address, by the ACLs of the moment. Any thread may ask. */
public final class Rights {
    /** The one name that a resource of the type Cluster has. */
    public static final String CLUSTER_NAME = "kafka-cluster";

    private final Authorizer authorizer;
    private final String principal;
    private final String host;
    private final boolean superUser;

    Rights(Authorizer authorizer, String principal, String host, boolean superUser) {
        this.authorizer = authorizer;
        this.principal = principal;
        this.host = host;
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

    /** Any name is either a literal pattern's, or is treated as its longest prefix is, which may be the empty one. */
    private IntStream grantsOnAllNames(ResourceType type) {
        Patterns patterns = authorizer.patternsOf(type);
        IntStream byPrefix = Stream.concat(Stream.of(""), patterns.of(PREFIXED).keySet().stream())
                .mapToInt(prefix -> {
                    var verdict = new Verdict(principal, host);
                    patterns.judgeFamily(prefix, verdict);
                    return verdict.operations(authorizer.isOpenWithoutAcls());
                });
        return IntStream.concat(byPrefix, patterns.of(LITERAL).keySet().stream().mapToInt(name -> granted(type, name)));
    }

    private int granted(ResourceType type, String name) {
        if (superUser) {
            return Operations.EVERY;
        }
        var verdict = new Verdict(principal, host);
        authorizer.patternsOf(type).judge(name, verdict);
        return verdict.operations(authorizer.isOpenWithoutAcls());
    }
}
