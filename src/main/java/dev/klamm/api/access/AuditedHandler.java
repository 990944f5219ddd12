package dev.klamm.api.access;

/** The handler of an administrative request, whose changes go to the audit log when ACLs are on. */
public interface AuditedHandler<Q, R> extends ApiHandler<Q, R> {
    /** Calls {@link AccessContext#auditChange} for each item of the response that {@link #authorize} gave. */
    void audit(Q request, R response, AccessContext<?, ?> access);
}
