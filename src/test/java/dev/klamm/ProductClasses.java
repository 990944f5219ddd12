package dev.klamm;

import com.tngtech.archunit.ArchConfiguration;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.klamm.cli.Main;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The classes of src/main as ArchUnit sees them. Importing them takes seconds, so the tests share the result. */
final class ProductClasses {
    static final JavaClasses ALL = ArchConfiguration.withThreadLocalScope(configuration -> {
        configuration.setResolveMissingDependenciesFromClassPath(false);
        return new ClassFileImporter()
                .importUrl(Main.class.getProtectionDomain().getCodeSource().getLocation());
    });

    private ProductClasses() {}

    /** The simple names of the top-level classes of the product, the tests and the benchmark. */
    static List<String> namesOfAllSourceFiles() throws IOException {
        try (Stream<Path> sources = Files.walk(Path.of("src"));
                Stream<Path> bench = Files.walk(Path.of("bench/src"))) {
            return Stream.concat(sources, bench)
                    .map(file -> file.getFileName().toString())
                    .filter(name -> name.endsWith(".java") && !name.equals("package-info.java"))
                    .map(name -> name.replace(".java", ""))
                    .toList();
        }
    }
}
