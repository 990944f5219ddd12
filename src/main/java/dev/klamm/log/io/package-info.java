/** Files, descriptors, free space and the threads that wait for disks. Nothing here knows what a segment is. */
@NullMarked
package dev.klamm.log.io;

import org.jspecify.annotations.NullMarked;
