/**
 * The coordinator of transactions: it hands out producer ids and epochs, keeps each transaction's partitions in
 * {@code __transaction_state}, and ends it with a marker in each. Runs on the event loop of its verticle.
 */
@NullMarked
package dev.klamm.transaction;

import org.jspecify.annotations.NullMarked;
