package dev.klamm.packaging;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;

class QuickJarIT {
    private static final Path JAR = Path.of("target/klamm.jar");
    private static final String LAMBDA = "$$Lambda$";

    @Test
    void everyRewrittenClassPassesTheVerifier() throws Exception {
        try (var jar = new ZipFile(JAR.toFile());
                var loader =
                        new URLClassLoader(new URL[] {JAR.toUri().toURL()}, ClassLoader.getPlatformClassLoader())) {
            List<String> rewritten = jar.stream()
                    .map(ZipEntry::getName)
                    .filter(path -> path.endsWith(".class"))
                    .map(QuickJarIT::nameOf)
                    .filter(name -> QuickJar.REWRITTEN.stream().anyMatch(place -> name.startsWith(nameOf(place))))
                    .toList();
            assertThat(rewritten).filteredOn(name -> name.contains(LAMBDA)).hasSizeGreaterThan(1000);
            for (String name : rewritten) {
                try {
                    assertThat(loader.loadClass(name).getDeclaredMethods()).isNotNull();
                } catch (NoClassDefFoundError optionalDependency) {
                    assertThat(name).as(optionalDependency.toString()).doesNotStartWith("dev.klamm.");
                }
            }
        }
    }

    @Test
    void theClassesOfAStartAreListedAndUncompressed() throws Exception {
        try (var jar = new ZipFile(JAR.toFile());
                InputStream list = jar.getInputStream(jar.getEntry("dev/klamm/cli/start-classes.txt"))) {
            assertThat(new String(list.readAllBytes(), UTF_8).lines())
                    .contains("dev.klamm.partition.LeaderWriter")
                    .noneMatch(name -> name.startsWith("software.amazon."));
            assertThat(jar.getEntry("dev/klamm/partition/LeaderWriter.class").getMethod())
                    .isEqualTo(ZipEntry.STORED);
        }
    }

    private static String nameOf(String path) {
        return path.replace(".class", "").replace('/', '.');
    }
}
