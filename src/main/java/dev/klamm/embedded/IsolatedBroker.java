package dev.klamm.embedded;

import dev.klamm.broker.Broker;
import dev.klamm.config.BrokerConfig;
import dev.klamm.config.Settings;
import dev.klamm.log.io.FileOps;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** The broker's side of {@link EmbeddedKlamm}. The two may be in different class loaders, and share only JDK types. */
final class IsolatedBroker implements AutoCloseable, UnaryOperator<String> {
    private final BrokerThreadGroup threads = new BrokerThreadGroup();
    private final Path temporary;
    private final Broker broker;
    private boolean closed;

    IsolatedBroker(Map<String, ?> overrides) throws IOException {
        temporary = Files.createTempDirectory("klamm");
        ThreadlessCleaner.onStarting();
        try {
            Map<String, String> settings = new HashMap<>();
            settings.put("listeners", "PLAINTEXT://127.0.0.1:0");
            settings.put("dashboard.port", "0");
            settings.put("log.dir", temporary.resolve("data").toString());
            settings.put("offsets.topic.num.partitions", "1");
            settings.put("transaction.state.log.num.partitions", "1");
            settings.put("share.coordinator.state.topic.num.partitions", "1");
            overrides.forEach((key, value) -> settings.put(key, text(value)));
            if (!overrides.containsKey(Settings.LOG_DIR.key()) && !overrides.containsKey(Settings.LOG_DIRS.key())) {
                // The temporary directory need not survive a power failure.
                settings.putIfAbsent(Settings.LOG_FLUSH_UNREPLICATED_WRITES.key(), "false");
            }
            broker = threads.call(() -> Broker.start(BrokerConfig.of(settings)));
        } catch (RuntimeException e) {
            cleanUp();
            throw e;
        }
    }

    /** The address of "clients" or of the "dashboard". */
    @Override
    public String apply(String service) {
        return service.equals("clients")
                ? broker.bootstrapServers()
                : broker.dashboard().toString();
    }

    @Override
    public synchronized void close() throws IOException {
        if (closed) {
            return;
        }
        closed = true;
        try {
            threads.call(() -> {
                broker.closeWithoutHandover();
                return true;
            });
        } finally {
            cleanUp();
        }
    }

    private void cleanUp() throws IOException {
        ThreadlessCleaner.onStopped();
        threads.awaitEnd();
        FileOps.deleteTree(temporary);
    }

    private static String text(Object value) {
        return value instanceof Collection<?> items
                ? items.stream().map(String::valueOf).collect(Collectors.joining(","))
                : String.valueOf(value);
    }
}
