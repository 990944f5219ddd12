package dev.klamm.security.acl;

/** What the patterns that match one resource say about one caller, summed up. A denial outweighs every permission. */
final class Verdict {
    private final String principal;
    private final String host;
    private boolean hasAcls;
    private int allowed;
    private int denied;

    Verdict(String principal, String host) {
        this.principal = principal;
        this.host = host;
    }

    String principal() {
        return principal;
    }

    String host() {
        return host;
    }

    /** The resource has ACLs, whoever they are for. */
    void noteAcls() {
        hasAcls = true;
    }

    void add(int moreAllowed, int moreDenied) {
        allowed |= moreAllowed;
        denied |= moreDenied;
    }

    int operations(boolean openWithoutAcls) {
        return !hasAcls && openWithoutAcls ? Operations.EVERY : allowed & ~denied;
    }
}
