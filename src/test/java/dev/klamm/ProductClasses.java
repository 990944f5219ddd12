package dev.klamm;

import com.tngtech.archunit.ArchConfiguration;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.klamm.cli.Main;

/** The classes of src/main as ArchUnit sees them. Importing them takes seconds, so the tests share the result. */
final class ProductClasses {
    static final JavaClasses ALL = ArchConfiguration.withThreadLocalScope(configuration -> {
        configuration.setResolveMissingDependenciesFromClassPath(false);
        return new ClassFileImporter()
                .importUrl(Main.class.getProtectionDomain().getCodeSource().getLocation());
    });

    private ProductClasses() {}
}
