package dev.klamm.config.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.DescribedSetting;
import dev.klamm.config.Listener;
import dev.klamm.config.Setting;
import dev.klamm.config.Settings;
import dev.klamm.config.StartupException;
import dev.klamm.config.TopicConfig;
import dev.klamm.fuzz.FuzzTarget;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Fuzzes a configuration file. It gives usable settings or a {@code StartupException}, never a stack trace. */
class ConfigFuzzTest implements FuzzTarget {
    @Override
    public List<byte[]> seeds() throws IOException {
        List<byte[]> seeds = new ArrayList<>();
        seeds.add(Files.readAllBytes(Path.of("conf/broker.json")));
        for (Setting<?> setting : Settings.all()) {
            seeds.add((setting.key() + "=" + setting.defaultText().orElse("1")).getBytes(UTF_8));
        }
        for (String text : List.of(
                "listeners=A://[::1]:1,B://0.0.0.0:2\nadvertised.listeners=A://a:1,\\\n B://b:2\n"
                        + "listener.security.protocol.map=A:PLAINTEXT,B:PLAINTEXT\ninter.broker.listener.name=B",
                "broker.id=1\nzookeeper.embedded.servers=1@a:1:2:3,2@b:1:2:3,3@[::1]:1:2:3",
                "zookeeper.connect=a:1,b/\\u0063hroot\nlog.dirs=a,b/../c",
                "max.connections.per.ip.overrides=a:1,[::1]:2",
                "{\"log.dirs\": [\"a\", \"b\"], \"num.partitions\": 3} // A comment.")) {
            seeds.add(text.getBytes(UTF_8));
        }
        return seeds;
    }

    @Override
    public void run(byte[] input) throws IOException {
        Path file = Files.write(Files.createTempFile("klamm-fuzz", ".conf"), input);
        try {
            BrokerConfig config = ConfigLoader.load(Optional.of(file), Map.of(), Map.of());
            assertThat(config.listeners()).extracting(Listener::name).contains(config.interBrokerListenerName());
            assertThat(TopicConfig.of(config, Map.of())).isNotNull();
            assertThat(DescribedSetting.ofBroker(config, 1)).isNotEmpty();
        } catch (StartupException refused) {
            assertThat(refused.getMessage()).isNotBlank();
        } finally {
            Files.delete(file);
        }
    }
}
