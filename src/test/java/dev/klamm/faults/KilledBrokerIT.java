package dev.klamm.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.testing.BrokerProcess;
import dev.klamm.testing.Clients;
import dev.klamm.testing.ClusterPlan;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The timeouts are so long here that only closed and refused connections can reveal a dead broker in time. */
@Tag("faults")
class KilledBrokerIT {
    @Test
    void aKilledBrokerIsReplacedWithNoTimeout(@TempDir Path root) throws Exception {
        var plan = new ClusterPlan(
                root, 2, Map.of("failure.detection.timeout.ms", "120000", "zookeeper.session.timeout.ms", "240000"));
        var clients = new Clients(plan.bootstrapServers());
        try (var first = BrokerProcess.launch(plan.settings(1)).awaitBanner();
                var second = BrokerProcess.launch(plan.settings(2)).awaitBanner();
                var producer = clients.producer()) {
            clients.createTopic(new NewTopic("t", Map.of(0, List.of(2, 1))));
            producer.send(new ProducerRecord<>("t", "before")).get(15, TimeUnit.SECONDS);
            // Its pings to the controller are under way by now, so their connection has to close as well.
            second.kill();

            producer.send(new ProducerRecord<>("t", "after")).get(15, TimeUnit.SECONDS);

            assertThat(clients.read("t", 0)).containsExactly("before", "after");
            assertThat(first.output()).contains("Broker 2 does not answer");
        }
    }
}
