package dev.klamm.browser;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.testing.LocalCluster;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Map;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A broker with a remote store. */
@Tag("external")
class TieringIT {
    @Test
    void theTopicListShowsRemoteBytesOnceATopicIsTiered(@TempDir Path store) {
        Map<String, String> settings = Map.of(
                "remote.log.storage.system.enable",
                "true",
                "remote.log.storage.uri",
                store.toUri().toString());
        try (var cluster = LocalCluster.start(1, settings);
                var browser = new Browser()) {
            cluster.clients().createTopic("near", 1, 1);
            browser.visit(cluster.broker(1).dashboard(), "/topics");
            browser.eventually(() -> assertThat(browser.column("Topic")).containsExactly("near"));
            assertThat(browser.column("Size")).hasSize(1);
            assertThat(browser.column("Remote")).isEmpty();

            cluster.clients()
                    .createTopic(new NewTopic("tiered", 1, (short) 1)
                            .configs(Map.of("remote.storage.enable", "true", "segment.bytes", "40000")));
            // Each record fills a segment, and the last one's is not closed.
            cluster.clients().write("tiered", 0, Collections.nCopies(5, "x".repeat(30 << 10)));
            browser.eventually(() -> assertThat(browser.column("Remote")).containsExactly("–", "120 KiB"));
            assertThat(browser.column("Size")).containsExactly("0 B", "150 KiB");
            browser.look("tiered-topics");

            browser.click("Remote");
            browser.eventually(() -> assertThat(browser.column("Topic")).containsExactly("tiered", "near"));
            browser.assertQuietConsole();
        }
    }
}
