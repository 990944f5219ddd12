/** The requests of share groups: membership, fetching and acknowledging, offsets, and the share coordinator's. */
@NullMarked
package dev.klamm.api.share;

import org.jspecify.annotations.NullMarked;
