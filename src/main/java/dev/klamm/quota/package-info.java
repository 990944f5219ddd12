/**
 * How much each user, client id and address may ask of this broker, and how much it has. The rules are read from
 * ZooKeeper on one event loop and replaced whole; the network's loops charge against them.
 */
@NullMarked
package dev.klamm.quota;

import org.jspecify.annotations.NullMarked;
