package dev.klamm.bench;

import dev.klamm.testing.BrokerSystem;
import dev.klamm.testing.KlammSystem;
import dev.klamm.testing.ProcessCluster;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Measures the time from launching one broker on an empty disk until it acknowledges a record, and then its idle
 * memory.
 */
record LaunchBenchmark(List<BrokerSystem> systems, Path directory, int rounds, BenchmarkReport report) {
    private static final Duration IDLE = Duration.ofSeconds(3);

    private record Launch(double seconds, double idleMegabytes) {}

    void run() throws Exception {
        Map<BrokerSystem, BrokerSystem> scripts = new LinkedHashMap<>();
        Map<BrokerSystem, List<Map<ReportRow, Double>>> figures = new LinkedHashMap<>();
        for (BrokerSystem brokerSystem : systems) {
            if (brokerSystem instanceof KlammSystem klamm) {
                scripts.put(brokerSystem, klamm.throughItsScript(directoryOf(brokerSystem)));
            }
        }
        for (int round = 0; round < rounds; round++) {
            for (BrokerSystem brokerSystem : systems) {
                Launch plain = launch(brokerSystem, IDLE);
                BrokerSystem script = scripts.get(brokerSystem);
                Launch scripted = script == null ? plain : launch(script, Duration.ZERO);
                figures.computeIfAbsent(brokerSystem, first -> new ArrayList<>())
                        .add(Map.of(
                                ReportRow.LAUNCH, plain.seconds(),
                                ReportRow.SCRIPTED_LAUNCH, scripted.seconds(),
                                ReportRow.IDLE_MEMORY, plain.idleMegabytes()));
            }
        }
        figures.forEach((brokerSystem, each) -> report.add(brokerSystem.name(), each));
    }

    private Launch launch(BrokerSystem brokerSystem, Duration idle) throws Exception {
        try (ProcessCluster cluster = brokerSystem.prepare(Files.createDirectories(directoryOf(brokerSystem)), 1)) {
            long startNanos = System.nanoTime();
            cluster.launch();
            BenchmarkTopic.createByWriting(cluster);
            double seconds = (System.nanoTime() - startNanos) / 1e9;
            Thread.sleep(idle.toMillis());
            return new Launch(seconds, ProcessUsage.of(cluster).residentBytes() / 1e6);
        }
    }

    private Path directoryOf(BrokerSystem brokerSystem) {
        return brokerSystem.directoryIn(directory).resolve("launch");
    }
}
