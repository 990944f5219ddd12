package dev.klamm.browser;

import static org.awaitility.Awaitility.await;

import dev.klamm.testing.BrokerProcess;
import dev.klamm.testing.Clients;
import dev.klamm.testing.ClusterPlan;
import dev.klamm.testing.LocalCluster;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.clients.admin.Admin;

/** Three brokers as processes, a {@link SampleWorkload} on them, and a browser. */
final class DashboardFixture implements AutoCloseable {
    final Clients clients;
    final Browser browser;
    final SampleWorkload workload;

    private final Deque<AutoCloseable> started = new ArrayDeque<>();
    private final Map<Integer, BrokerProcess> brokers = new TreeMap<>();
    private final ClusterPlan plan;

    DashboardFixture() {
        Path root = temporaryDirectory();
        started.push(() -> LocalCluster.delete(root));
        started.push(() -> brokers.values().forEach(BrokerProcess::close));
        plan = new ClusterPlan(root, 3, Map.of("transaction.state.log.num.partitions", "3"));
        clients = new Clients(plan.bootstrapServers());
        try {
            for (int id : plan.ids()) {
                plan.settings(id).put("broker.rack", "zone-" + (char) ('a' + id - 1));
                plan.settings(id).put("log.dirs", root.resolve(id + "/disk-a") + "," + root.resolve(id + "/disk-b"));
                launch(id);
            }
            browser = new Browser();
            started.push(browser);
            brokers.values().forEach(BrokerProcess::awaitBanner);
            try (Admin admin = clients.admin()) {
                await().atMost(Clients.TIMEOUT)
                        .until(() -> SampleWorkload.done(admin.describeCluster().nodes())
                                        .size()
                                == 3);
            }
            workload = new SampleWorkload(clients);
            started.push(workload);
        } catch (RuntimeException | AssertionError e) {
            close();
            throw e;
        }
    }

    BrokerProcess broker(int id) {
        return brokers.get(id);
    }

    void launch(int id) {
        brokers.put(id, BrokerProcess.launch(plan.settings(id)));
    }

    /** Loads a view from broker 1. */
    Browser visit(String view) {
        browser.visit(broker(1).dashboard(), view);
        return browser;
    }

    @Override
    public void close() {
        if (started.isEmpty()) return;
        try {
            started.pop().close();
        } catch (Exception e) {
            throw new IllegalStateException(e);
        } finally {
            close();
        }
    }

    private static Path temporaryDirectory() {
        try {
            return Files.createTempDirectory("klamm-browser");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
