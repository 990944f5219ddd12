package dev.klamm.cli.tool;

import dev.klamm.cli.tool.CommandFailure.Kind;
import dev.klamm.config.StartupException;
import dev.klamm.config.load.ConfigLoader;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The arguments of a command that reads the settings as a starting broker would. */
final class BrokerFileOptions {
    @Parameters(paramLabel = "FILE", description = "The broker's server.properties, or its JSON file.")
    Path file = Path.of("");

    @Option(names = "--override", paramLabel = "KEY=VALUE", description = "Sets one key, as it does for a broker.")
    Map<String, String> overrides = new HashMap<>();

    ConfigLoader.Validation review() {
        try {
            return ConfigLoader.validate(file, System.getenv(), overrides);
        } catch (StartupException unreadable) {
            throw new CommandFailure(Kind.USAGE, unreadable.problem(), unreadable.fix());
        }
    }
}
