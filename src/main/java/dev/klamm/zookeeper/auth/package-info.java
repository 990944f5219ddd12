/**
 * How brokers and embedded servers authenticate to each other: TLS, SASL, znode ACLs and the handshake over a shared
 * secret.
 */
@NullMarked
package dev.klamm.zookeeper.auth;

import org.jspecify.annotations.NullMarked;
