package dev.klamm.security.acl;

/** Why a rule does not match what it seems to, and what to write instead. Both are sentences. */
public record AclProblem(String cause, String fix) {
    public String text() {
        return cause + " " + fix;
    }
}
