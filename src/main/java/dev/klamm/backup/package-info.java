/**
 * The copy of ZooKeeper's durable znodes that a broker keeps in each log directory, and its file format, which is also
 * that of a backup. Only {@link dev.klamm.backup.MetadataCopier} may be called on an event loop: the rest blocks.
 */
@NullMarked
package dev.klamm.backup;

import org.jspecify.annotations.NullMarked;
