/** The share coordinator, which keeps each share partition's progress in {@code __share_group_state}, and its client. */
@NullMarked
package dev.klamm.share.state;

import org.jspecify.annotations.NullMarked;
