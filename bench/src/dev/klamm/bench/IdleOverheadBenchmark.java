package dev.klamm.bench;

import dev.klamm.testing.BlockingConnection;
import dev.klamm.testing.BrokerSystem;
import dev.klamm.testing.ProcessCluster;
import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Compares the CPU for a one-record request on three brokers: one with many idle connections, one with many idle
 * partitions, and one with ten of each. Their rounds are interleaved.
 */
record IdleOverheadBenchmark(BrokerSystem system, Path directory, BenchmarkPlan plan) {
    private static final ProduceShape TEN = new ProduceShape(10, 10, 1, 100, RequestFrames.ACKS_LEADER, Map.of());
    private static final int CONNECTIONS = 10_000;

    /** Returns the figures of each round. */
    List<Map<ReportRow, Double>> run() throws Exception {
        List<SocketChannel> idle = new ArrayList<>();
        try (ProcessCluster small = prepare("small");
                ProcessCluster connected = prepare("connections");
                ProcessCluster partitioned = prepare("partitions")) {
            List<ProcessCluster> all = List.of(small, connected, partitioned);
            for (ProcessCluster cluster : all) {
                cluster.launch();
                cluster.awaitWhole();
            }
            new ManyPartitionsBenchmark(partitioned).create();
            while (idle.size() < CONNECTIONS - TEN.connections()) {
                idle.add(BlockingConnection.open(connected.brokers().get(0).port()));
            }
            List<Map<ReportRow, Double>> rounds = compare(all);
            if (plan.stopsGently()) {
                all.forEach(ProcessCluster::stopBrokers);
            }
            return rounds;
        } finally {
            for (SocketChannel channel : idle) {
                channel.close();
            }
        }
    }

    private List<Map<ReportRow, Double>> compare(List<ProcessCluster> clusters) throws Exception {
        List<ProduceLoad> writers = clusters.stream()
                .map(cluster -> new ProduceLoad(cluster, TEN, cost -> Map.of()))
                .toList();
        for (long turns = plan.maxWarmUp().dividedBy(2).dividedBy(plan.round()); turns > 0; turns--) {
            costs(writers);
        }
        List<Map<ReportRow, Double>> rounds = new ArrayList<>();
        while (rounds.size() < plan.rounds()) {
            List<Double> costs = costs(writers);
            rounds.add(Map.of(
                    ReportRow.GROWTH_CONNECTIONS, costs.get(1) / costs.get(0),
                    ReportRow.GROWTH_PARTITIONS, costs.get(2) / costs.get(0)));
        }
        return rounds;
    }

    private List<Double> costs(List<ProduceLoad> writers) throws Exception {
        List<Double> micros = new ArrayList<>();
        for (ProduceLoad writer : writers) {
            micros.add(writer.write(plan.round()).cpuMicrosPerRequest());
        }
        return micros;
    }

    private ProcessCluster prepare(String name) throws IOException {
        return system.prepare(Files.createDirectories(directory.resolve(name)), 1);
    }
}
