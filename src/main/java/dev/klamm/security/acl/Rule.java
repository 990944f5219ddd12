package dev.klamm.security.acl;

import static org.apache.kafka.common.acl.AclPermissionType.ALLOW;

import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.resource.ResourcePattern;
import org.jspecify.annotations.Nullable;

/**
 * One ACL, parsed once for all checks.
 *
 * @param allowed the {@link Operations} that it gives
 * @param denied those that it takes away
 */
record Rule(AclBinding acl, boolean inactive, @Nullable AddressRange range, int allowed, int denied) {
    static final String ANY_HOST = "*";

    static Rule of(ResourcePattern pattern, StoredEntry stored) {
        AccessControlEntry entry = stored.entry();
        boolean allows = entry.permissionType() == ALLOW;
        return new Rule(
                new AclBinding(pattern, entry),
                stored.inactive(),
                AddressRange.parse(entry.host()).orElse(null),
                allows && !stored.inactive() ? Operations.implied(entry.operation()) : Operations.NONE,
                allows ? Operations.NONE : Operations.named(entry.operation()));
    }

    /** Without an address, the host lies in no range. */
    boolean appliesFrom(String host, byte @Nullable [] address) {
        if (range != null) {
            return address != null && range.contains(address);
        }
        return acl.entry().host().equals(ANY_HOST) || acl.entry().host().equals(host);
    }
}
