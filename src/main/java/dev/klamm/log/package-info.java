/** The files of one partition. A log is used by its owner's thread alone, and waits for disks on workers. */
@NullMarked
package dev.klamm.log;

import org.jspecify.annotations.NullMarked;
