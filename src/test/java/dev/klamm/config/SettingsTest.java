package dev.klamm.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SettingsTest {
    @Test
    void aConstantIsItsKeyInCapitals() throws IllegalAccessException {
        for (Field constant : Settings.class.getFields()) {
            assertThat(constant.get(null))
                    .hasToString(constant.getName().toLowerCase(Locale.ROOT).replace('_', '.'));
        }
    }

    /** A setting that is only validated does not count as read. */
    @Test
    void everySettingIsReadSomewhere() throws IOException {
        Pattern use = Pattern.compile("\\bSettings\\.([A-Z0-9_]+)");
        Set<String> read = new HashSet<>();
        try (Stream<Path> files = Files.walk(Path.of("src/main/java"))) {
            for (Path file : files.filter(
                            path -> Files.isRegularFile(path) && !path.endsWith("BrokerConfigValidator.java"))
                    .toList()) {
                use.matcher(Files.readString(file)).results().forEach(found -> read.add(found.group(1)));
            }
        }

        assertThat(Stream.of(Settings.class.getFields()).map(Field::getName).filter(name -> !read.contains(name)))
                .as("Settings that nothing reads. Delete their constants, and the start says that they have no effect")
                .isEmpty();
    }
}
