package dev.klamm.cli.tool;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.klamm.api.data.DataRequests;
import dev.klamm.protocol.Apis;
import dev.klamm.testing.LocalCluster;
import dev.klamm.testing.WireClient;
import org.junit.jupiter.api.Test;

class QuotaLockoutTest {
    @Test
    void aQuotaThatShutsEveryoneOutOfALoneBrokerCanBeRemovedAfterARestart() {
        try (var cluster = LocalCluster.start(1)) {
            var shell = new CommandRunner(cluster.bootstrapServers());
            shell.ok("quotas set --default-ip connection_creation_rate=0");
            cluster.restart(1);
            await().until(() -> isShutOut(cluster));

            assertThat(shell.ok("quotas list")).contains("connection_creation_rate");
            shell.ok("quotas unset --default-ip connection_creation_rate");

            assertThat(isShutOut(cluster)).isFalse();
        }
    }

    private static boolean isShutOut(LocalCluster cluster) {
        try (WireClient client = DataRequests.connect(cluster, 1)) {
            client.write(Apis.FETCH, DataRequests.FETCH_BY_NAME, DataRequests.fetch("none", 0));
            return client.isClosedByBroker();
        }
    }
}
