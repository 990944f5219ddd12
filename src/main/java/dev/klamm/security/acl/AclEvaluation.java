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

    String principal() {
        return principal;
    }

    /** Records that the resource has ACLs, for any principal. */
    void markHasAcls() {
        hasAcls = true;
    }

    void consider(ParsedAcl parsedAcl) {
        if (considered != null) {
            considered.add(parsedAcl);
        }
        if (applies(parsedAcl)) {
            allowed |= parsedAcl.allowed();
            denied |= parsedAcl.denied();
        }
    }

    boolean applies(ParsedAcl parsedAcl) {
        return parsedAcl.appliesFrom(host, address);
    }

    int operations(boolean openWithoutAcls) {
        return !hasAcls && openWithoutAcls ? OperationBits.EVERY : allowed & ~denied;
    }
}
