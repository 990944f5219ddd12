package dev.klamm.security.acl;

import static org.apache.kafka.common.acl.AclPermissionType.ALLOW;

import org.apache.kafka.common.acl.AccessControlEntry;

/**
 * One ACL of a resource pattern.
 *
 * @param inactive true if it allows an address range, and was stored by a broker that ignores ranges. It has never
 *     allowed anything, and an upgrade must not grant rights, so it stays inactive until it is created again.
 */
record StoredAcl(AccessControlEntry entry, boolean inactive) {
    static StoredAcl active(AccessControlEntry entry) {
        return new StoredAcl(entry, false);
    }

    boolean allowsRange() {
        return entry.permissionType() == ALLOW && AddressRange.isMeantBy(entry.host());
    }
}
