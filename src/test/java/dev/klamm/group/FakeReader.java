package dev.klamm.group;

import java.util.Set;
import org.apache.kafka.common.TopicPartition;

/** A consumer of either protocol that the test moves one request at a time. */
interface FakeReader {
    /** Sends its next request, unless it still waits for a response. */
    void step();

    void leave();

    Set<TopicPartition> reading();
}
