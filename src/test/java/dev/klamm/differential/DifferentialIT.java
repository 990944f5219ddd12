package dev.klamm.differential;

import dev.klamm.testing.KafkaRelease;
import org.junit.jupiter.api.Tag;

/** Compares Klamm with Kafka 3.9, in every version of a request that both have. */
@Tag("external")
class DifferentialIT extends DifferentialTests {
    DifferentialIT() {
        super(KafkaRelease.V3_9);
    }
}
