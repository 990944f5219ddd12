/** The state of a log's idempotent and transactional producers: sequences, open transactions, snapshots and expiry. */
@NullMarked
package dev.klamm.log.producer;

import org.jspecify.annotations.NullMarked;
