/** The committed and the transactional offsets of groups, and the lookup of topic ids in ZooKeeper. */
@NullMarked
package dev.klamm.group.offsets;

import org.jspecify.annotations.NullMarked;
