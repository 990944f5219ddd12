/** A leader's decisions about its ISR and high watermark, and the AlterPartition requests that store them. */
@NullMarked
package dev.klamm.partition.isr;

import org.jspecify.annotations.NullMarked;
