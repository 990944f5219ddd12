/** An immutable picture of the cluster, replaced whole and shared cheaply. Any thread may read it. */
@NullMarked
package dev.klamm.metadata;

import org.jspecify.annotations.NullMarked;
