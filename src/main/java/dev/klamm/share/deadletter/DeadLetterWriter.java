package dev.klamm.share.deadletter;

import io.vertx.core.Future;

/** The dead-letter topics, as one event loop sees them. Calls are made on that loop and complete there. */
public interface DeadLetterWriter {
    /**
     * Writes to the topic that the group has now, and gives the number of records once they are committed. That is 0
     * if the group no longer has such a topic. A failure's message names the cause and the fix. The caller then tries
     * again later, which may repeat records.
     */
    Future<Integer> write(DeadLetters letters);
}
