package dev.klamm.api.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.metadata.Features;
import dev.klamm.network.ApiBinding;
import dev.klamm.network.ClientConnection;
import dev.klamm.network.RequestContext;
import dev.klamm.protocol.Apis;
import java.util.List;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.junit.jupiter.api.Test;

class ApiVersionsHandlerTest {
    private static final class OldestVersion implements RequestContext {
        @Override
        public short version() {
            return 0;
        }

        @Override
        public String clientId() {
            return "";
        }

        @Override
        public ClientConnection connection() {
            throw new UnsupportedOperationException();
        }

        @Override
        public Runnable holdFrame() {
            return () -> {};
        }

        @Override
        public void omitResponse() {}
    }

    @Test
    void telemetryIsAdvertisedOnceTheClusterIsFinalized() {
        var features = new Features();
        List<ApiBinding<?, ?>> telemetry = List.of(
                new ApiBinding<>(Apis.GET_TELEMETRY_SUBSCRIPTIONS, null), new ApiBinding<>(Apis.PUSH_TELEMETRY, null));
        var handler = new ApiVersionsHandler(telemetry, null, features);

        assertThat(advertisedBy(handler)).containsExactly(Apis.API_VERSIONS.key());
        features.onFinalized();
        assertThat(advertisedBy(handler)).contains(Apis.GET_TELEMETRY_SUBSCRIPTIONS.key(), Apis.PUSH_TELEMETRY.key());
    }

    private static List<Short> advertisedBy(ApiVersionsHandler handler) {
        return handler.handle(new ApiVersionsRequestData(), new OldestVersion()).result().apiKeys().stream()
                .map(api -> api.apiKey())
                .toList();
    }
}
