package dev.klamm.security.acl;

import static org.apache.kafka.common.acl.AclPermissionType.ALLOW;

import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.resource.ResourcePattern;
import org.jspecify.annotations.Nullable;

/**
 * One ACL, parsed once for all checks.
 *
 * @param allowed the {@link OperationBits} that it grants
 * @param denied the bits that it denies
 */
record ParsedAcl(AclBinding acl, boolean inactive, @Nullable AddressRange range, int allowed, int denied) {
    static final String ANY_HOST = "*";

    static ParsedAcl of(ResourcePattern pattern, StoredAcl stored) {
        AccessControlEntry entry = stored.entry();
        boolean allows = entry.permissionType() == ALLOW;
        return new ParsedAcl(
                new AclBinding(pattern, entry),
                stored.inactive(),
                AddressRange.parse(entry.host()).orElse(null),
                allows && !stored.inactive() ? OperationBits.implied(entry.operation()) : OperationBits.NONE,
                allows ? OperationBits.NONE : OperationBits.named(entry.operation()));
    }

    /** A null address matches no range. */
    boolean appliesFrom(String host, byte @Nullable [] address) {
        if (range != null) {
            return address != null && range.contains(address);
        }
        return acl.entry().host().equals(ANY_HOST) || acl.entry().host().equals(host);
    }
}
