package dev.klamm;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The pages for contributors refer to classes by name, so a renamed class must be renamed there too. */
class ArchitecturePageTest {
    private static final Pattern CLASS_NAME = Pattern.compile("`(?!Error`)([A-Z][a-z]\\w*)`");

    @ParameterizedTest
    @ValueSource(strings = {"docs/architecture.md", "CONTRIBUTING.md"})
    void everyClassThatThePageNamesExists(String page) throws IOException {
        List<String> named = CLASS_NAME
                .matcher(Files.readString(Path.of(page)))
                .results()
                .map(match -> match.group(1))
                .toList();
        List<String> existing = ProductClasses.namesOfAllSourceFiles();

        assertThat(named)
                .isNotEmpty()
                .filteredOn(name -> !existing.contains(name))
                .isEmpty();
    }
}
