package dev.klamm.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UnusedListenerKeysTest {
    @ParameterizedTest
    @ValueSource(strings = {"dashboard", "plaintext", "sasl_plaintext", "sasl_ssl.plain"})
    void certificatesCannotBeRequiredWhereNobodyAsksForThem(String prefix) {
        assertThatThrownBy(() -> with(prefix + ".ssl.client.auth", "required"))
                .isInstanceOf(StartupException.class)
                .hasMessageContaining("would not be enforced");
    }

    @ParameterizedTest
    @CsvSource({
        "dashboard.ssl.keystore.password, s3cret",
        "dashboard.max.connections, 5",
        "plaintext.ssl.keystore.password, s3cret",
        "plaintext.ssl.client.auth, none",
        "ssl.sasl.enabled.mechanisms, PLAIN",
        "ssl.plain.sasl.jaas.config, s3cret",
        "sasl_ssl.plain.ssl.enabled.protocols, TLSv1.3",
        "sasl_ssl.plain.max.connections, 5"
    })
    void aKeyThatNobodyReadsIsNamed(String key, String value) {
        assertThat(with(key, value).notice().orElseThrow()).contains(key).doesNotContain("s3cret");
    }

    @ParameterizedTest
    @CsvSource({
        "plaintext.max.connections, 5",
        "ssl.ssl.client.auth, required",
        "sasl_ssl.ssl.client.auth, required",
        "sasl_ssl.plain.connections.max.reauth.ms, 1000",
        "sasl_ssl.oauthbearer.sasl.oauthbearer.expected.issuer, us",
        "sasl_plaintext.ssl.keystore.location, bus.pem"
    })
    void aKeyThatIsReadIsNotNamed(String key, String value) {
        assertThat(with(key, value).notice()).isEmpty();
    }

    @Test
    void aSaslListenerSaysThatItIgnoresClientAuthWithoutItsPrefix() {
        Map<String, String> settings = new HashMap<>(Map.of(
                "listeners", "SSL://localhost:2,SASL_SSL://localhost:4",
                "inter.broker.listener.name", "SSL",
                "ssl.client.auth", "required"));
        assertThat(BrokerConfig.of(settings).notice().orElseThrow())
                .containsOnlyOnce("asks for no certificate")
                .contains("Set listener.name.sasl_ssl.ssl.client.auth to required");

        settings.put("listener.name.sasl_ssl.ssl.client.auth", "none");
        assertThat(BrokerConfig.of(settings).notice()).isEmpty();
    }

    private static BrokerConfig with(String key, String value) {
        return BrokerConfig.of(Map.of(
                "listeners",
                "PLAINTEXT://localhost:1,SSL://localhost:2,SASL_PLAINTEXT://localhost:3,SASL_SSL://localhost:4",
                "listener.name." + key,
                value));
    }
}
