package dev.klamm.api.group;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.metadata.Features;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatRequestData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;

class FinalizationGateTest {
    @Test
    void aClusterThatMayGoBackToKafkaLetsNoHeartbeatReachTheCoordinator() {
        var handler = new ConsumerGroupHeartbeatHandler(null, new Features(), null);

        var refusal =
                handler.handle(new ConsumerGroupHeartbeatRequestData(), null).result();

        assertThat(refusal.errorCode()).isEqualTo(Errors.UNSUPPORTED_VERSION.code());
        assertThat(refusal.errorMessage()).contains("group.protocol=classic", "klamm finalize");
    }
}
