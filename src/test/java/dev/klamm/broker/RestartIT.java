package dev.klamm.broker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.testing.BrokerProcess;
import dev.klamm.testing.Clients;
import dev.klamm.testing.ClusterPlan;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RestartIT {
    @Test
    void restartAfterAKillKeepsTheRecordsAndDoesNotWaitForTheOldSession(@TempDir Path root) {
        // A session that outlasts the test: waiting for it would fail the start.
        var plan = new ClusterPlan(root, 1, Map.of("zookeeper.session.timeout.ms", "600000"));
        var clients = new Clients(plan.bootstrapServers());
        try (var first = BrokerProcess.launch(plan.settings(1)).awaitBanner()) {
            clients.createTopic("t", 1, 1);
            clients.write("t", 0, List.of("a", "b"));
            first.kill();
        }

        try (var second = BrokerProcess.launch(plan.settings(1)).awaitBanner();
                var intruder = BrokerProcess.launch(plan.settings(1))) {
            clients.write("t", 0, List.of("c"));
            assertThat(clients.read("t", 0)).containsExactly("a", "b", "c");

            assertThat(intruder.awaitExit()).isEqualTo(1);
            assertThat(intruder.output()).contains(plan.logDir(1).toString()).doesNotContain("\tat ");

            second.terminate();
            assertThat(second.output()).contains("Broker 1 has stopped.").doesNotContain("ERROR", "Exception");
        }
    }
}
