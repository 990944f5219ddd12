package dev.klamm.http;

import dev.klamm.security.acl.AuditLog;
import dev.klamm.security.acl.Authorizer;
import dev.klamm.security.sasl.PasswordVerifier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The cluster's users and ACLs, against which HTTP requests are checked.
 *
 * @param passwords null where no listener takes SASL with a password
 * @param authorizer null with ACLs off
 */
public record HttpSecurity(
        @Nullable PasswordVerifier passwords, @Nullable Authorizer authorizer, Supplier<AuditLog> audit) {}
