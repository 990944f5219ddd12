/**
 * The requests by which brokers and operators reach the controller. Handlers run on the connection's loop and pass them
 * on.
 */
@NullMarked
package dev.klamm.api.controller;

import org.jspecify.annotations.NullMarked;
