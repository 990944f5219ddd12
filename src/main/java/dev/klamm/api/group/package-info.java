/**
 * The requests of consumer groups. Each handler turns all its versions into one call of the group coordinator. They
 * start on the connection's event loop, and build their responses on the coordinator's.
 */
@NullMarked
package dev.klamm.api.group;

import org.jspecify.annotations.NullMarked;
