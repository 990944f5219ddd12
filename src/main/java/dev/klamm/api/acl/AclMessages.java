package dev.klamm.api.acl;

import dev.klamm.security.acl.AclNames;
import org.apache.kafka.common.acl.AccessControlEntryFilter;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePatternFilter;
import org.apache.kafka.common.resource.ResourceType;
import org.jspecify.annotations.Nullable;

/** What the ACL handlers share: decoding filters, error codes, and the text for the audit log. */
final class AclMessages {
    private AclMessages() {}

    static AclBindingFilter filter(
            byte type,
            @Nullable String name,
            byte patternType,
            @Nullable String principal,
            @Nullable String host,
            byte operation,
            byte permission) {
        var filter = new AclBindingFilter(
                new ResourcePatternFilter(ResourceType.fromCode(type), name, PatternType.fromCode(patternType)),
                new AccessControlEntryFilter(
                        principal, host, AclOperation.fromCode(operation), AclPermissionType.fromCode(permission)));
        if (filter.isUnknown()) {
            throw new InvalidRequestException(
                    "The filter has a resource type, pattern type, operation or permission that does not exist.");
        }
        return filter;
    }

    static String auditedEntry(byte permission, String principal, byte operation, String host) {
        return "%s %s %s from %s"
                .formatted(
                        AclNames.of(AclPermissionType.fromCode(permission)),
                        principal,
                        AclNames.of(AclOperation.fromCode(operation)),
                        host);
    }

    static String auditedPattern(byte kind, byte type, String name) {
        return " on %s %s:%s"
                .formatted(AclNames.of(PatternType.fromCode(kind)), AclNames.of(ResourceType.fromCode(type)), name);
    }

    static short code(@Nullable Throwable failure) {
        return (failure == null ? Errors.NONE : Errors.forException(failure)).code();
    }

    static @Nullable String message(@Nullable Throwable failure) {
        return failure == null ? null : failure.getMessage();
    }
}
