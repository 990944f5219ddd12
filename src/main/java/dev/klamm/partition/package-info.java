/** This broker's replicas: roles, the ISR, the high watermark and waiting requests. One storage verticle owns each. */
@NullMarked
package dev.klamm.partition;

import org.jspecify.annotations.NullMarked;
