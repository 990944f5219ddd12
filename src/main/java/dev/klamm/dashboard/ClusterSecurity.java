package dev.klamm.dashboard;

import dev.klamm.security.acl.AuditLog;
import dev.klamm.security.acl.Authorizer;
import dev.klamm.security.sasl.Passwords;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The cluster's users and ACLs, for the dashboard to go by.
 *
 * @param passwords null where no listener takes SASL with a password
 * @param authorizer null with ACLs off
 */
public record ClusterSecurity(
        @Nullable Passwords passwords, @Nullable Authorizer authorizer, Supplier<AuditLog> audit) {}
