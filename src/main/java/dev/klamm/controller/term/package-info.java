/** What the active controller knows and owes beyond what ZooKeeper holds. It lasts for one term, which is one controller epoch. */
@NullMarked
package dev.klamm.controller.term;

import org.jspecify.annotations.NullMarked;
