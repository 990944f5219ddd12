/** The jar's entry point: the broker's arguments, the logging setup, and how the process ends. */
@NullMarked
package dev.klamm.cli;

import org.jspecify.annotations.NullMarked;
