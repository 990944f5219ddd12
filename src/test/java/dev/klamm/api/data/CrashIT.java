package dev.klamm.api.data;

import static dev.klamm.api.data.DataRequests.append;
import static dev.klamm.api.data.DataRequests.sequenced;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.testing.BrokerProcess;
import dev.klamm.testing.Clients;
import dev.klamm.testing.ClusterPlan;
import dev.klamm.testing.WireClient;
import java.nio.file.Path;
import java.util.Map;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CrashIT {
    @Test
    void retryAfterAKillAndAfterACleanStopIsStoredOnce(@TempDir Path root) {
        var plan = new ClusterPlan(root, 1, Map.of());
        var clients = new Clients(plan.bootstrapServers());
        try (BrokerProcess broker = BrokerProcess.launch(plan.settings(1)).awaitBanner()) {
            clients.createTopic(new NewTopic("t", 1, (short) 1).configs(Map.of("segment.bytes", "200")));
            send(broker, 0, 1, 2, 3, 4);
            broker.kill();
        }
        try (BrokerProcess broker = BrokerProcess.launch(plan.settings(1)).awaitBanner()) {
            send(broker, 0, 4, 5);
            broker.terminate();
        }
        try (BrokerProcess broker = BrokerProcess.launch(plan.settings(1)).awaitBanner()) {
            send(broker, 1, 5, 6);
            assertThat(clients.read("t", 0)).containsExactly("r0", "r1", "r2", "r3", "r4", "r5", "r6");
        }
    }

    /** Each batch has one record, so its sequence is the offset that it has to get. */
    private static void send(BrokerProcess broker, int... sequences) {
        try (WireClient client = DataRequests.connect(broker.bootstrapServers())) {
            for (int sequence : sequences) {
                assertThat(append(client, "t", sequenced(9, 0, sequence, "r" + sequence))
                                .baseOffset())
                        .isEqualTo(sequence);
            }
        }
    }
}
