package dev.klamm.network;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.protocol.Apis;
import dev.klamm.testing.WireClient;
import io.vertx.core.Vertx;
import java.util.Map;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.FetchRequestData;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

class ClosingTest {
    private static final Vertx VERTX = Vertx.vertx();

    @AfterAll
    static void stop() {
        VERTX.close().await();
    }

    @Test
    void onlyTheConnectionsThatMatchAreClosedAlsoWhileTheyWaitInAFetch() throws Exception {
        try (var server = new ScriptedServer(VERTX, 2, Map.of());
                WireClient waiting = server.connect();
                WireClient other = server.connect()) {
            other.send(Apis.API_VERSIONS, new ApiVersionsRequestData());
            waiting.write(Apis.FETCH, 12, new FetchRequestData());
            ClientConnection chosen = server.nextFetch().context().connection();

            server.network.closeIf(chosen::equals, "it was chosen").await();

            assertThat(waiting.isClosedByBroker()).isTrue();
            assertThat(other.send(Apis.API_VERSIONS, new ApiVersionsRequestData())
                            .errorCode())
                    .isZero();
        }
    }
}
