/**
 * Kafka's ACLs: their evaluation, their znodes and the audit log. The store belongs to one event loop. Any thread may
 * ask for a decision, and takes no lock.
 */
@NullMarked
package dev.klamm.security.acl;

import org.jspecify.annotations.NullMarked;
