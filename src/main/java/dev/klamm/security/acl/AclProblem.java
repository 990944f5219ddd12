package dev.klamm.security.acl;

/** Why an ACL or a name does not match what it seems to, and what to write instead. Both are sentences. */
public record AclProblem(String cause, String fix) {
    public String text() {
        return cause + " " + fix;
    }
}
