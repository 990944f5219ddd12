/** The requests, results, settings and records that both group protocols and the offsets share. */
@NullMarked
package dev.klamm.group.common;

import org.jspecify.annotations.NullMarked;
