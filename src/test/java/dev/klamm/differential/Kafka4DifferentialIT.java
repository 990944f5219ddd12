package dev.klamm.differential;

import dev.klamm.testing.KafkaRelease;
import org.junit.jupiter.api.Tag;

/** Compares Klamm with Kafka 4.4, in the requests and versions that Kafka 3.9 does not serve. */
@Tag("external")
class Kafka4DifferentialIT extends DifferentialTests {
    Kafka4DifferentialIT() {
        super(KafkaRelease.V4_4);
    }
}
