package dev.klamm.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LogDirCordonsTest {
    private static final String KEY = "cordoned.log.dirs";

    @Test
    void aDirectoryIsNamedAsInLogDirsOrByItsAbsolutePath() {
        Path first = Path.of("a").toAbsolutePath();
        BrokerConfig config = BrokerConfig.of(Map.of("log.dirs", "./a,/b", KEY, "./a/"));

        assertThat(config.isCordoned(first)).isTrue();
        assertThat(config.isCordoned(Path.of("/b"))).isFalse();
        assertThat(config.cordons().coversBroker(List.of("./a"))).isFalse();
        assertThat(config.cordons().coversBroker(List.of(first.toString(), "/b")))
                .isTrue();
    }

    @Test
    void aFileWithAnUnknownDirectoryIsRefusedButAStoredValueOutlivesOne() {
        assertThatThrownBy(() -> BrokerConfig.of(Map.of("log.dirs", "/a", KEY, "/b")))
                .hasMessageContaining("not in log.dirs");
        assertThatThrownBy(() -> BrokerConfig.of(Map.of("log.dirs", "/a", KEY, "*,/a")))
                .hasMessageContaining("beside *");

        LiveConfig live = BrokerConfig.of(Map.of("log.dirs", "/a,/c")).live();
        live.apply(new LiveValues(Map.of(), Map.of(KEY, "/a,/retired")));
        assertThat(live.current().isCordoned(Path.of("/a"))).isTrue();
    }
}
