/** Client telemetry (KIP-714): what each client is asked to push, and what is kept of it. */
@NullMarked
package dev.klamm.telemetry;

import org.jspecify.annotations.NullMarked;
