package dev.klamm.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.klamm.testing.Clients;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Class isolation and leaked threads are tested in {@link OutsideProjectIT}, in a separate process. */
class EmbeddedKlammTest {
    @Test
    void dataInAGivenDirectoryOutlivesTheBroker(@TempDir Path dir) {
        Map<String, ?> settings = Map.of("log.dirs", List.of(dir.resolve("logs")));
        try (var klamm = EmbeddedKlamm.start(settings)) {
            var clients = new Clients(klamm.bootstrapServers());
            clients.createTopic("kept", 1, 1);
            clients.write("kept", 0, List.of("one"));
        }
        try (var klamm = EmbeddedKlamm.start(settings)) {
            assertThat(new Clients(klamm.bootstrapServers()).read("kept", 0)).containsExactly("one");
        }
    }

    @Test
    void aBadSettingIsNamed() {
        assertThatThrownBy(() -> EmbeddedKlamm.start(Map.of("num.partitions", 0)))
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("num.partitions");
    }
}
