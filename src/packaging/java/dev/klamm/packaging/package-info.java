/** The last step of the build, which rewrites klamm.jar so that a JVM starts it sooner. None of it is in the jar. */
@NullMarked
package dev.klamm.packaging;

import org.jspecify.annotations.NullMarked;
