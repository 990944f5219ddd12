package dev.klamm.testing;

import static org.awaitility.Awaitility.await;

import dev.klamm.broker.Broker;
import dev.klamm.config.BrokerConfig;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Brokers 1 to n inside this process, on free ports and in a temporary directory. Each keeps its ports across restarts.
 */
public final class LocalCluster implements AutoCloseable {
    private final Path root;
    private final ClusterPlan plan;
    private final Map<Integer, Broker> running = new ConcurrentHashMap<>();

    private LocalCluster(Path root, ClusterPlan plan) {
        this.root = root;
        this.plan = plan;
    }

    public static LocalCluster start(int brokers) {
        return start(brokers, Map.of());
    }

    /** Returns once every broker knows all the others. */
    public static LocalCluster start(int brokers, Map<String, String> overrides) {
        LocalCluster cluster = planned(brokers, overrides);
        try {
            cluster.startAll();
            return cluster;
        } catch (RuntimeException e) {
            cluster.close();
            throw e;
        }
    }

    /** Creates a cluster without starting any broker. */
    public static LocalCluster planned(int brokers, Map<String, String> overrides) {
        try {
            Path root = Files.createTempDirectory("klamm-test");
            return new LocalCluster(root, new ClusterPlan(root, brokers, overrides));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public ClusterPlan plan() {
        return plan;
    }

    public Broker broker(int id) {
        return Objects.requireNonNull(running.get(id), () -> "Broker " + id + " is not running.");
    }

    public String bootstrapServers() {
        return plan.bootstrapServers();
    }

    public Clients clients() {
        return new Clients(bootstrapServers());
    }

    /** Starts all stopped brokers in parallel, since an ensemble's members wait for each other. */
    public void startAll() {
        inParallel(plan.ids().stream().filter(id -> !running.containsKey(id)).toList(), this::startBroker);
        await().atMost(Clients.TIMEOUT)
                .pollInterval(Duration.ofMillis(10))
                .until(() -> running.values().stream()
                        .allMatch(broker -> broker.metadata().brokers().size() >= running.size()));
    }

    public Broker startBroker(int id) {
        Broker broker = Broker.start(BrokerConfig.of(plan.settings(id)));
        running.put(id, broker);
        return broker;
    }

    /** A clean stop, as on SIGTERM. */
    public void stopBroker(int id) {
        broker(id).close();
        running.remove(id);
    }

    public Broker restart(int id) {
        stopBroker(id);
        return startBroker(id);
    }

    @Override
    public void close() {
        inParallel(List.copyOf(running.keySet()), id -> running.remove(id).closeWithoutHandover());
        delete(root);
    }

    /** Deletes a directory with all that is in it, as when a disk is replaced. */
    public static void delete(Path directory) {
        try (Stream<Path> files = Files.walk(directory)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void inParallel(List<Integer> ids, Consumer<Integer> action) {
        CompletableFuture.allOf(ids.stream()
                        .map(id ->
                                CompletableFuture.runAsync(() -> action.accept(id), task -> new Thread(task).start()))
                        .toArray(CompletableFuture<?>[]::new))
                .orTimeout(Clients.TIMEOUT.toSeconds(), TimeUnit.SECONDS)
                .join();
    }
}
