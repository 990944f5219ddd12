package dev.klamm.differential;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.testing.KafkaRelease;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Compares Klamm with Kafka 4.4, in the requests and versions that Kafka 3.9 does not serve. */
@Tag("external")
class Kafka4DifferentialIT extends DifferentialTests {
    /** Telemetry comes first, while no other script has left a subscription. */
    private static final List<Consumer<ScriptRun>> NEW_FEATURES = List.of(
            TelemetryScripts::withoutSubscriptions,
            TelemetryScripts::matching,
            TelemetryScripts::pushing,
            TelemetryScripts::changing,
            ShareGroupScripts::refusals,
            ShareGroupScripts::members,
            ShareGroupScripts::offsets,
            ShareGroupScripts::otherProtocols,
            ShareGroupScripts::denials,
            ShareFetchScripts::sessions,
            ShareFetchScripts::acknowledging,
            ShareFetchScripts::limits,
            ShareFetchScripts::redelivering,
            ShareFetchScripts::settings,
            ShareStateScripts::storing,
            ShareStateScripts::refusals,
            StreamsGroupScripts::refusals,
            StreamsGroupScripts::topics,
            StreamsGroupScripts::reconciling,
            StreamsGroupScripts::offsets,
            StreamsGroupScripts::denials,
            GroupConfigScripts::groups,
            GroupConfigScripts::clientMetrics,
            GroupConfigScripts::denials);

    Kafka4DifferentialIT() {
        super(KafkaRelease.V4_4);
    }

    @Override
    void playScripts(Comparison comparison) {
        super.playScripts(comparison);
        NEW_FEATURES.forEach(comparison::playNewFeature);
    }

    @Test
    void onlyTheRequestsOfKraftAreMissing() {
        assertThat(comparison().notServed())
                .containsExactlyInAnyOrder(
                        "DescribeQuorum",
                        "AddRaftVoter",
                        "RemoveRaftVoter",
                        "UnregisterBroker",
                        "UnregisterController",
                        "UpdateFeatures");
    }
}
