package dev.klamm.cli;

import dev.klamm.broker.Broker;
import dev.klamm.config.BrokerConfig;
import dev.klamm.config.ConfigLoader;
import dev.klamm.config.StartupException;
import java.util.List;
import java.util.Objects;
import org.slf4j.LoggerFactory;

/** Starts a broker, which then runs until the process is told to stop. */
public final class Main {
    private static final int EXIT_CANNOT_START = 1;
    private static final int EXIT_USAGE = 2;
    private static final String HELP = """

            Starts a Klamm broker, which speaks the Kafka protocol.

              FILE                  a flat JSON object with Kafka's keys, or a Kafka server.properties
              --override KEY=VALUE  sets one key; may be repeated
              --help                prints this text
              --version             prints the version

            Variables such as KLAMM_NUM_PARTITIONS=3 override the file, and flags override both.
            With no settings, the broker listens on 127.0.0.1:9092, keeps its data in ./data and
            runs a ZooKeeper of its own. docs/configuration.md lists every setting.
            """;

    private Main() {}

    public static void main(String[] args) {
        List<String> words = List.of(args);
        if (words.contains("--help") || words.contains("-h")) {
            System.out.print(Arguments.SYNOPSIS + "\n" + HELP);
        } else if (words.contains("--version") || words.contains("-V")) {
            System.out.println(
                    "Klamm " + Objects.toString(Main.class.getPackage().getImplementationVersion(), "(not packaged)"));
        } else {
            int status = start(words);
            if (status != 0) {
                System.exit(status);
            }
        }
    }

    private static int start(List<String> words) {
        System.getProperties().putIfAbsent(Logging.LEVEL_PROPERTY, "info");
        Arguments arguments;
        try {
            arguments = Arguments.parse(words);
        } catch (StartupException e) {
            System.err.println(e.getMessage());
            return EXIT_USAGE;
        }
        try {
            serve(ConfigLoader.load(arguments.file(), System.getenv(), arguments.overrides()));
            return 0;
        } catch (StartupException e) {
            System.err.println("Klamm cannot start.\n" + e.getMessage());
            return EXIT_CANNOT_START;
        } catch (RuntimeException | Error e) {
            // Threads that did start would otherwise keep half a broker alive.
            LoggerFactory.getLogger(Main.class).error("Klamm cannot start, for a reason that it did not foresee.", e);
            return EXIT_CANNOT_START;
        }
    }

    private static void serve(BrokerConfig config) {
        config.notice().ifPresent(notice -> LoggerFactory.getLogger(Main.class).warn(notice));
        Broker broker = Broker.start(config);
        Runtime.getRuntime().addShutdownHook(new Thread(broker::close, "klamm-shutdown"));
        System.out.println(broker.banner());
        System.err.println(
                "Klamm cannot go on.\n" + broker.gaveUp().toCompletableFuture().join());
        System.exit(EXIT_CANNOT_START);
    }
}
