/** Share sessions, and the requests that fetch and acknowledge through them, on their connections' loops. */
@NullMarked
package dev.klamm.share.session;

import org.jspecify.annotations.NullMarked;
