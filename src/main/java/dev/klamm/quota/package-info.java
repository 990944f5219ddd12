/**
 * Client and connection quotas, and the usage counted against them. The rules are read from ZooKeeper on one event loop
 * and replaced atomically; the network's loops charge against them.
 */
@NullMarked
package dev.klamm.quota;

import org.jspecify.annotations.NullMarked;
