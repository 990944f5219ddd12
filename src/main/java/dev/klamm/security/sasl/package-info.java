/**
 * The client and server sides of SASL, and the SCRAM users. A login's steps run on workers, and its state belongs to
 * its connection's loop.
 */
@NullMarked
package dev.klamm.security.sasl;

import org.jspecify.annotations.NullMarked;
