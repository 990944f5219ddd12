/** The requests of transactions and of producer ids. Each handler runs on its connection's event loop. */
@NullMarked
package dev.klamm.api.transaction;

import org.jspecify.annotations.NullMarked;
