package dev.klamm.network;

import static dev.klamm.network.ScriptedServer.fetched;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.klamm.config.StartupException;
import dev.klamm.protocol.Apis;
import dev.klamm.testing.WireClient;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.ServerSocket;
import java.util.HashSet;
import java.util.Map;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.junit.jupiter.api.Test;

class ListenersTest extends OnEachTransport {
    @Test
    void eachListenerGetsOneFreePortThatAllLoopsShare() throws Exception {
        server = new ScriptedServer(
                vertx,
                2,
                Map.of(
                        "listeners", "INSIDE://127.0.0.1:0,OUTSIDE://localhost:0",
                        "listener.security.protocol.map", "INSIDE:PLAINTEXT,OUTSIDE:PLAINTEXT",
                        "inter.broker.listener.name", "INSIDE"));

        for (var listener : server.listeners) {
            var loops = new HashSet<Object>();
            for (int i = 0; i < 4; i++) {
                try (var client = new WireClient(listener.host(), listener.port())) {
                    client.write(Apis.FETCH, 12, new FetchRequestData());
                    var fetch = server.nextFetch();
                    assertThat(fetch.context().connection().listenerName()).isEqualTo(listener.name());
                    loops.add(fetch.context().connection().context());
                    fetch.answer(new FetchResponseData());
                }
            }
            assertThat(loops).hasSize(2);
        }
    }

    @Test
    void listensOnIpv6() throws Exception {
        assumeTrue(NetworkInterface.getByInetAddress(InetAddress.getAllByName("::1")[0]) != null);
        startServer(Map.of("listeners", "PLAINTEXT://[::1]:0"));

        try (var client = new WireClient("::1", server.port())) {
            assertThat(client.send(Apis.API_VERSIONS, new ApiVersionsRequestData())
                            .errorCode())
                    .isZero();
        }
    }

    @Test
    void aPortInUseStopsTheStartAndNamesTheFix() throws Exception {
        try (var taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            Map<String, String> settings = Map.of("listeners", "PLAINTEXT://127.0.0.1:" + taken.getLocalPort());

            assertThatThrownBy(() -> new ScriptedServer(vertx, 2, settings))
                    .isInstanceOf(StartupException.class)
                    .hasMessageContainingAll(taken.getLocalPort() + " is already in use", "another port in listeners");
        }
    }

    @Test
    void connectionsAndTheirRequestsAreAccountedFor() throws Exception {
        startServer(Map.of());
        try (var client = server.connect()) {
            var hello =
                    new ApiVersionsRequestData().setClientSoftwareName("kcat").setClientSoftwareVersion("1.7");
            client.send(Apis.API_VERSIONS, hello);
            var sent = client.write(Apis.FETCH, 12, new FetchRequestData());
            FetchResponseData refusal = fetched(MemoryRecords.EMPTY);
            refusal.responses().get(0).partitions().get(0).setErrorCode(Errors.OFFSET_OUT_OF_RANGE.code());
            server.nextFetch().answer(refusal);
            client.read(sent);
            int requestBytes = WireClient.frame(Apis.API_VERSIONS, 5, 0, hello).length
                    + WireClient.frame(Apis.FETCH, 12, 0, new FetchRequestData()).length;

            assertThat(server.connections())
                    .singleElement()
                    .extracting("listener", "clientId", "software", "softwareVersion", "receivedBytes")
                    .containsExactly("PLAINTEXT", WireClient.CLIENT_ID, "kcat", "1.7", (long) requestBytes);
            assertThat(server.scrape())
                    .contains(
                            "klamm_connections{listener=\"PLAINTEXT\"} 1",
                            "klamm_network_received_bytes_total{listener=\"PLAINTEXT\"} " + requestBytes,
                            "klamm_requests_total{api=\"Fetch\"} 1",
                            "klamm_request_duration_seconds_count{api=\"Fetch\"} 1",
                            "klamm_request_errors_total{api=\"Fetch\",error=\"OFFSET_OUT_OF_RANGE\"} 1");
        }
    }
}
