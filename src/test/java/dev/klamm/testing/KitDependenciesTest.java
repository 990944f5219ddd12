package dev.klamm.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The benchmark uses the test kit, and no test uses the benchmark. */
class KitDependenciesTest {
    private static final Pattern BENCHMARK_CLASS = Pattern.compile("dev\\.klamm\\.bench\\.");

    @Test
    void noTestNamesAClassOfTheBenchmark() throws IOException {
        List<Path> sources;
        try (Stream<Path> files = Files.walk(Path.of("src/test/java"))) {
            sources = files.filter(file -> file.toString().endsWith(".java")).toList();
        }

        assertThat(sources).isNotEmpty();
        for (Path source : sources) {
            assertThat(BENCHMARK_CLASS.matcher(Files.readString(source)).find())
                    .as("%s uses the benchmark; move what both need into this package", source)
                    .isFalse();
        }
    }
}
