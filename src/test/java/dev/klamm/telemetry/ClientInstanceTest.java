package dev.klamm.telemetry;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.re2j.Pattern;
import dev.klamm.config.ClientMetricsSubscription;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.PushTelemetryRequestData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;

class ClientInstanceTest {
    private static final TelemetryClient CLIENT =
            new TelemetryClient(Uuid.ONE_UUID, "ann", "app", "127.0.0.1", 1, "", "");

    @Test
    void aPushOrAQuestionIsAcceptedAgainOnceTheIntervalHasPassed() {
        var instance = new ClientInstance(CLIENT, List.of(subscription("client_id", "app")));
        var push = new PushTelemetryRequestData()
                .setSubscriptionId(instance.matched().id());
        long stepMs = 1000 - ClientInstance.TOLERANCE_MS;

        assertThat(instance.onGetSubscriptions(0)).isEqualTo(Errors.NONE);
        assertThat(instance.onPush(push, 1, 0)).isEqualTo(Errors.NONE);
        assertThat(instance.onPush(push, 1, stepMs - 1)).isEqualTo(Errors.THROTTLING_QUOTA_EXCEEDED);
        assertThat(instance.onPush(push, 1, stepMs)).isEqualTo(Errors.NONE);
        assertThat(instance.onGetSubscriptions(2 * stepMs - 1)).isEqualTo(Errors.THROTTLING_QUOTA_EXCEEDED);
        assertThat(instance.onGetSubscriptions(2 * stepMs)).isEqualTo(Errors.NONE);
    }

    @Test
    void aSelectorOfALaterReleaseMatchesNobody() {
        var instance = new ClientInstance(CLIENT, List.of(subscription("client_rack", ".*")));

        assertThat(instance.matched().prefixes()).isEmpty();
    }

    @Test
    void aValueThatWouldTakeLongToMatchMatchesNothing() {
        var client = new TelemetryClient(Uuid.ONE_UUID, "ann", "app", "127.0.0.1", 1, "s".repeat(1001), "");
        var instance = new ClientInstance(client, List.of(subscription("client_software_name", ".*")));

        assertThat(instance.matched().prefixes()).isEmpty();
    }

    private static ClientMetricsSubscription subscription(String selector, String pattern) {
        return new ClientMetricsSubscription("some", List.of("a."), 1000, Map.of(selector, Pattern.compile(pattern)));
    }
}
