package dev.klamm.network;

import static dev.klamm.network.ScriptedServer.eventually;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.klamm.config.BrokerConfig;
import dev.klamm.network.limit.ConnectionQuotas;
import dev.klamm.peer.BrokerSecrets;
import dev.klamm.protocol.Apis;
import dev.klamm.protocol.BrokerSecretRequest;
import dev.klamm.protocol.Ping;
import dev.klamm.quota.ClientQuotaManager;
import dev.klamm.testing.WireClient;
import io.vertx.core.Vertx;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.FetchRequestData;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Connection rates and spare slots, and how brokers are exempt from both. */
class ConnectionAdmissionTest {
    private static final Vertx VERTX = Vertx.vertx();
    private static final String RATE = "max.connection.creation.rate";
    private static final byte[] SECRET = {1, 2, 3};
    private static final Map<String, String> TWO_LISTENERS = Map.of(
            "listeners", "OUT://127.0.0.1:0,IN://127.0.0.1:0",
            "listener.security.protocol.map", "OUT:PLAINTEXT,IN:PLAINTEXT",
            "inter.broker.listener.name", "IN",
            "quota.window.num", "2");

    private final BrokerSecrets secrets = new BrokerSecrets();

    @AfterAll
    static void stop() {
        VERTX.close().await();
    }

    @Test
    void theBrokersRateSpacesConnectionsAfterABurstAndSparesTheInterBrokerListener() {
        ConnectionQuotas connectionQuotas = quotasFor(with(RATE, "2"));

        assertThat(waits(connectionQuotas, "OUT", 4, 0)).containsExactly(0, 0, 500, 1000);
        assertThat(waits(connectionQuotas, "IN", 3, 0)).containsOnly(0);
        assertThat(waits(connectionQuotas, "OUT", 3, 60)).containsExactly(0, 0, 500);
    }

    @Test
    void aListenersRateHoldsBesideTheBrokersAlsoBetweenBrokers() {
        ConnectionQuotas connectionQuotas =
                quotasFor(with(RATE, "2", "listener.name.out." + RATE, "100", "listener.name.in." + RATE, "1"));

        assertThat(waits(connectionQuotas, "OUT", 3, 0)).containsExactly(0, 0, 500);
        assertThat(waits(connectionQuotas, "IN", 3, 0)).containsExactly(0, 1000, 2000);
    }

    @Test
    void aConnectionThatWouldWaitTooLongIsRefusedAndNotCounted() {
        ConnectionQuotas connectionQuotas = quotasFor(with(RATE, "1"));
        assertThat(waits(connectionQuotas, "OUT", 21, 0)).endsWith(ConnectionQuotas.MAX_WAIT_MS);

        assertThat(acquire(connectionQuotas, "OUT", 0).accepted()).isFalse();
        assertThat(waits(connectionQuotas, "OUT", 1, 1)).containsExactly(ConnectionQuotas.MAX_WAIT_MS);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void connectionsPastTheRateAreServedLate(boolean sharedWithBrokers) {
        Map<String, String> settings =
                sharedWithBrokers ? Map.of(RATE, "10", "quota.window.num", "2") : with(RATE, "10");
        try (var server = new ScriptedServer(VERTX, 2, settings)) {
            long startNanos = System.nanoTime();
            for (int i = 0; i < 14; i++) {
                server.assertServesOthers();
            }

            assertThat(NANOSECONDS.toMillis(System.nanoTime() - startNanos)).isGreaterThanOrEqualTo(390);
        }
    }

    @Test
    void onlyARegisteredSecretSparesAConnectionTheWaitAndTheQuotas() throws Exception {
        ConnectionQuotas connectionQuotas = quotasFor(Map.of(RATE, "1", "quota.window.num", "2"));
        acquire(connectionQuotas, "PLAINTEXT", 0);
        secrets.onRegistered(2, BrokerSecrets.tokenOf(SECRET));
        ConnectionAdmission broker = presenting(SECRET, connectionQuotas);
        ConnectionAdmission client = presenting(new byte[] {4}, connectionQuotas);

        assertThat(broker.takeWaitMs(0)).isZero();
        assertThat(isFetchCharged(broker)).isFalse();
        assertThat(client.takeWaitMs(0)).isEqualTo(2000);
        assertThat(isFetchCharged(client)).isTrue();
    }

    @Test
    void aSecretCountsOnceItsRegistrationIsKnownAndFreesTheSpareSlot() throws Exception {
        ConnectionQuotas connectionQuotas = quotasFor(Map.of("max.connections", "0"));
        ConnectionAdmission early = presenting(SECRET, connectionQuotas);
        assertThatThrownBy(() -> isFetchCharged(early)).hasMessageContaining("max.connections");

        secrets.onRegistered(2, BrokerSecrets.tokenOf(SECRET));
        assertThat(isFetchCharged(early)).isFalse();
        for (int i = 0; i < ConnectionQuotas.SPARE_SLOTS; i++) {
            assertThat(acquire(connectionQuotas, "PLAINTEXT", 0).accepted()).isTrue();
        }
        early.releaseSlot();
        assertThat(acquire(connectionQuotas, "PLAINTEXT", 0).accepted()).isFalse();
    }

    @Test
    void apiVersionsDoesNotKeepASpareSlotButAPingDoes() {
        var settings = Map.of("max.connections", "0", "connection.authentication.timeout.ms", "1000");
        try (var server = new ScriptedServer(VERTX, 1, settings);
                WireClient pinging = server.connect()) {
            assertThat(responds(pinging, Ping.of(1))).isTrue();
            try (WireClient greeting = server.connect()) {
                eventually().until(() -> !responds(greeting, new ApiVersionsRequestData()));
            }

            assertThat(responds(pinging, Ping.of(1))).isTrue();
        }
    }

    private ConnectionAdmission presenting(byte[] secret, ConnectionQuotas connectionQuotas)
            throws BadRequestException {
        var admission = new ConnectionAdmission(
                connectionQuotas, acquire(connectionQuotas, "PLAINTEXT", 0), secrets, () -> true, 0);
        admission.admit(Apis.API_VERSIONS.key(), BrokerSecretRequest.of(secret), false);
        return admission;
    }

    private static boolean isFetchCharged(ConnectionAdmission admission) throws BadRequestException {
        return admission.admit(Apis.FETCH.key(), new FetchRequestData(), true);
    }

    private static boolean responds(WireClient client, ApiVersionsRequestData request) {
        try {
            return client.send(Apis.API_VERSIONS, Ping.VERSION, request).errorCode() == 0;
        } catch (UncheckedIOException closed) {
            return false;
        }
    }

    private static Map<String, String> with(String... keysAndValues) {
        var settings = new HashMap<>(TWO_LISTENERS);
        for (int i = 0; i < keysAndValues.length; i += 2) {
            settings.put(keysAndValues[i], keysAndValues[i + 1]);
        }
        return settings;
    }

    private static ConnectionQuotas quotasFor(Map<String, String> settings) {
        BrokerConfig config = BrokerConfig.of(settings);
        return new ConnectionQuotas(config, new ClientQuotaManager(config, 0), 1000);
    }

    private static int[] waits(ConnectionQuotas connectionQuotas, String listener, int count, int atSecond) {
        var waits = new int[count];
        for (int i = 0; i < count; i++) {
            waits[i] = acquire(connectionQuotas, listener, atSecond).waitMs();
        }
        return waits;
    }

    private static ConnectionQuotas.Slot acquire(ConnectionQuotas connectionQuotas, String listener, int atSecond) {
        return connectionQuotas.acquire(listener, InetAddress.getLoopbackAddress(), SECONDS.toNanos(atSecond));
    }
}
