package dev.klamm.dashboard.resources;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.metadata.Endpoint;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConnectRoutesTest {
    @ParameterizedTest
    @CsvSource({
        "localhost, localhost,",
        "localhost, kafka.example, other machines",
        "kafka.example, localhost,",
        "3f2a9c, localhost, short name",
        "3f2a9c, 3f2a9c,",
        "k-0.k.ns.svc.cluster.local, localhost, Kubernetes",
        "172.17.0.2, 127.0.0.1, private address",
        "10.0.0.2, 10.0.0.3,"
    })
    void warnsWhereTheCallerMayNotReachTheAddress(String advertised, String callersHost, String warning) {
        var warnings =
                ConnectRoutes.warnings(List.of(new Endpoint("PLAINTEXT", advertised, 9092, (short) 0)), callersHost);

        assertThat(warnings)
                .hasSize(warning == null ? 0 : 1)
                .allMatch(given -> given.cause().contains(warning));
    }
}
