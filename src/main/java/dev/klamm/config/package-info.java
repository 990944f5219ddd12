/**
 * Every setting of a broker and of a topic: one table of typed settings, the readers that fill it from a file, the
 * environment and flags, the immutable results, and the live changes laid over them. Runs on any thread.
 */
@NullMarked
package dev.klamm.config;

import org.jspecify.annotations.NullMarked;
