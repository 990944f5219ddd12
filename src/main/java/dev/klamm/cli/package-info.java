/** The jar's entry point: its arguments, its log and its exit codes. Runs on the main thread. */
@NullMarked
package dev.klamm.cli;

import org.jspecify.annotations.NullMarked;
