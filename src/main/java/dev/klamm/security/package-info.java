/** Who a client is, and what it may do. Any thread may ask; what takes long runs on workers. */
@NullMarked
package dev.klamm.security;

import org.jspecify.annotations.NullMarked;
