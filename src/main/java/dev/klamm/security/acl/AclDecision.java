package dev.klamm.security.acl;

import java.util.List;
import org.apache.kafka.common.acl.AclBinding;

/** Whether a principal may do one thing, and by which ACLs. */
public record AclDecision(Reason reason, List<AclBinding> acls) {
    /** The names are sent to clients. */
    public enum Reason {
        SUPER_USER(true, "The principal is in super.users, so no ACL binds it."),
        NO_ACL_FOUND(true, "The resource has no ACL, and allow.everyone.if.no.acl.found is true."),
        ALLOWED(true, "An ACL allows it, and none denies it."),
        DENIED(false, "An ACL denies it, which outweighs any that allows it."),
        NOT_ALLOWED(false, "No ACL allows it."),
        /** Only if the query names no address. */
        DEPENDS_ON_ADDRESS(false, "It depends on the client's address.");

        private final boolean allows;
        private final String sentence;

        Reason(boolean allows, String sentence) {
            this.allows = allows;
            this.sentence = sentence;
        }

        public boolean allows() {
            return allows;
        }

        public String sentence() {
            return sentence;
        }
    }
}
