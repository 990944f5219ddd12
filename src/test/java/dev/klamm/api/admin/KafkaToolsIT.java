package dev.klamm.api.admin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.bench.KafkaRelease;
import dev.klamm.testing.KafkaTools;
import dev.klamm.testing.LocalCluster;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Kafka's own tools, unchanged, against Klamm. */
@Tag("external")
class KafkaToolsIT {
    @Test
    void topicsAreCreatedAndDescribed() {
        try (LocalCluster cluster = LocalCluster.start(1)) {
            String servers = "--bootstrap-server=" + cluster.bootstrapServers();
            for (KafkaRelease release : List.of(KafkaRelease.V3_9, KafkaRelease.V4_4)) {
                KafkaTools tools = KafkaTools.of(release);
                String topic = "t" + release.version().charAt(0);
                assertThat(tools.run("topics", servers, "--create", "--topic", topic, "--config", "retention.ms=5"))
                        .contains("Created topic");
                assertThat(tools.attempt("topics", servers, "--create", "--topic", topic)
                                .status())
                        .isOne();
                assertThat(tools.run("configs", servers, "--describe", "--topic", topic))
                        .contains("retention.ms=5");
            }
        }
    }
}
