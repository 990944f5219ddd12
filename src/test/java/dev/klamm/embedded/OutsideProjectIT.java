package dev.klamm.embedded;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.testing.ChildProcess;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The jar that {@code mvn install} installs as klamm-embedded, beside a project's own libraries. */
@Tag("external")
class OutsideProjectIT {
    private static final Path JAR = Path.of("target", "klamm-embedded.jar").toAbsolutePath();
    private static final Path PROJECT = Path.of("src", "test", "resources", "outside-project");

    @Test
    void addsOneClassToTheClassPath() throws IOException {
        try (var jar = new ZipFile(JAR.toFile())) {
            assertThat(jar.stream().filter(entry -> !entry.isDirectory()).map(ZipEntry::getName))
                    .containsExactlyInAnyOrder(
                            "META-INF/MANIFEST.MF",
                            "dev/klamm/embedded/EmbeddedKlamm.class",
                            "dev/klamm/embedded/klamm.jar");
        }
    }

    @Test
    void twoBrokersServeOtherClientsAndLeaveNothing(@TempDir Path dir) throws IOException {
        Files.copy(PROJECT.resolve("pom.xml"), dir.resolve("pom.xml"));
        Files.copy(PROJECT.resolve("Outside.java.txt"), dir.resolve("Outside.java"));
        Path temporary = Files.createDirectory(dir.resolve("tmp"));
        String goal = "org.apache.maven.plugins:maven-dependency-plugin:3.9.0:build-classpath";
        ChildProcess.run(dir, Map.of(), List.of("mvn", "-q", "-B", goal, "-Dmdep.outputFile=classpath"));
        String classPath = Files.readString(dir.resolve("classpath")).strip() + File.pathSeparator + JAR;

        String output = ChildProcess.run(
                dir,
                Map.of(),
                List.of(
                        ChildProcess.JAVA,
                        "-XX:TieredStopAtLevel=1",
                        "-Djava.io.tmpdir=" + temporary,
                        "-cp",
                        classPath,
                        "Outside.java"));

        assertThat(output.lines())
                .containsSubsequence("kafka-clients 4.0.0", "read one", "read two", "threads left []");
        assertThat(output).doesNotContain("ERROR", "Exception", "SLF4J");
        assertThat(temporary).isEmptyDirectory();
    }
}
