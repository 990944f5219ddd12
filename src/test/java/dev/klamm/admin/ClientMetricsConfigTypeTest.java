package dev.klamm.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.klamm.config.ClientMetricsSubscription;
import dev.klamm.config.ClientMetricsSubscriptions;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClientMetricsConfigTypeTest {
    private final ClientMetricsSubscriptions inForce = new ClientMetricsSubscriptions();
    private final ClientMetricsConfigType type = new ClientMetricsConfigType(inForce);

    @Test
    void theListStaysTheSameObjectUntilASubscriptionChanges() {
        Map<String, String> stored = Map.of("metrics", "a., b.", "match", "client_id = app-.*");
        type.apply("apps", stored);
        List<ClientMetricsSubscription> first = inForce.current();

        type.apply("apps", stored);

        assertThat(inForce.current()).isSameAs(first).singleElement().satisfies(subscription -> {
            assertThat(subscription.metrics()).containsExactly("a.", "b.");
            assertThat(subscription.intervalMs()).isEqualTo(300_000);
            assertThat(subscription.match().get("client_id").matches("app-1")).isTrue();
        });
        type.apply("apps", Map.of());
        assertThat(inForce.current()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"client_id", "planet=a", "client_id=[", "client_id=((a{999}){999}){999}"})
    void aBadMatchIsRefusedAndIfStoredReachesNoClient(String match) {
        Map<String, String> values = Map.of("metrics", "*", "match", match);
        type.apply("apps", Map.of("metrics", "*"));

        assertThatThrownBy(() -> type.check(Map.of(), values)).isInstanceOf(InvalidConfigurationException.class);
        assertThat(type.apply("apps", values)).hasSize(1);
        assertThat(inForce.current()).isEmpty();
    }
}
