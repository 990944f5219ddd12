package dev.klamm.security.acl;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Accumulates the ACLs that match one resource for one caller. A deny overrides every allow. */
final class AclEvaluation {
    private final String principal;
    private final String host;
    private final byte @Nullable [] address;
    private final @Nullable List<ParsedAcl> considered;
    private boolean hasAcls;
    private int allowed;
    private int denied;

    /**
     * Starts with nothing allowed.
     *
     * @param address null if address ranges must not match
     * @param considered if given, receives the principal's ACLs, whichever host they are for
     */
    AclEvaluation(String principal, String host, byte @Nullable [] address, @Nullable List<ParsedAcl> considered) {
        this.principal = principal;
        this.host = host;
        this.address = address;
        this.considered = considered;
    }

    void add(PatternAcls pattern) {
        hasAcls = true;
        consider(pattern.of(principal));
        consider(pattern.of(PatternAcls.EVERYONE));
    }

    private void consider(@Nullable List<ParsedAcl> acls) {
        if (acls == null) {
            return;
        }
        for (ParsedAcl acl : acls) {
            if (considered != null) {
                considered.add(acl);
            }
            if (applies(acl)) {
                allowed |= acl.allowed();
                denied |= acl.denied();
            }
        }
    }

    boolean applies(ParsedAcl parsedAcl) {
        return parsedAcl.appliesFrom(host, address);
    }

    int operations(boolean openWithoutAcls) {
        return !hasAcls && openWithoutAcls ? OperationBits.EVERY : allowed & ~denied;
    }
}
