package dev.klamm.cli.tool;

import dev.klamm.cli.tool.Failure.Kind;
import dev.klamm.config.ConfigLoader;
import dev.klamm.config.StartupException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The arguments of a command that reads the settings as a starting broker would. */
final class BrokerFile {
    @Parameters(paramLabel = "FILE", description = "The broker's server.properties, or its JSON file.")
    Path file = Path.of("");

    @Option(names = "--override", paramLabel = "KEY=VALUE", description = "Sets one key, as it does for a broker.")
    Map<String, String> overrides = new HashMap<>();

    ConfigLoader.Review review() {
        try {
            return ConfigLoader.review(file, System.getenv(), overrides);
        } catch (StartupException unreadable) {
            throw new Failure(Kind.USAGE, unreadable.problem(), unreadable.mend());
        }
    }
}
