/**
 * Every setting of a broker and of a topic: the tables of typed settings, their validation, the immutable results, and
 * dynamic changes. It also has the lock and flush helpers for the configured directories. Runs on any thread.
 */
@NullMarked
package dev.klamm.config;

import org.jspecify.annotations.NullMarked;
