package dev.klamm.bench;

import dev.klamm.testing.BlockingConnection;
import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * What a one-record request costs a broker that has many idle connections, and one that has many idle partitions, against
 * one with ten of each. The three take turns.
 */
record Growth(Product product, Path directory, Plan plan) {
    private static final Shape TEN = new Shape(10, 10, 1, 100, Frames.ACKS_LEADER, Map.of());
    private static final int CONNECTIONS = 10_000;

    /** Returns the rounds. */
    List<Map<Figure, Double>> run() throws Exception {
        List<SocketChannel> idle = new ArrayList<>();
        try (Cluster small = prepare("small");
                Cluster connected = prepare("connections");
                Cluster partitioned = prepare("partitions")) {
            List<Cluster> all = List.of(small, connected, partitioned);
            for (Cluster cluster : all) {
                cluster.launch();
                cluster.awaitWhole();
            }
            new ManyPartitions(partitioned).create();
            while (idle.size() < CONNECTIONS - TEN.connections()) {
                idle.add(BlockingConnection.open(connected.brokers().get(0).port()));
            }
            List<Map<Figure, Double>> rounds = compare(all);
            if (plan.stopsGently()) {
                all.forEach(Cluster::stopBrokers);
            }
            return rounds;
        } finally {
            for (SocketChannel channel : idle) {
                channel.close();
            }
        }
    }

    private List<Map<Figure, Double>> compare(List<Cluster> clusters) throws Exception {
        List<Writing> writers = clusters.stream()
                .map(cluster -> new Writing(cluster, TEN, cost -> Map.of()))
                .toList();
        for (long turns = plan.maxWarmUp().dividedBy(2).dividedBy(plan.round()); turns > 0; turns--) {
            costs(writers);
        }
        List<Map<Figure, Double>> rounds = new ArrayList<>();
        while (rounds.size() < plan.rounds()) {
            List<Double> costs = costs(writers);
            rounds.add(Map.of(
                    Figure.GROWTH_CONNECTIONS, costs.get(1) / costs.get(0),
                    Figure.GROWTH_PARTITIONS, costs.get(2) / costs.get(0)));
        }
        return rounds;
    }

    private List<Double> costs(List<Writing> writers) throws Exception {
        List<Double> micros = new ArrayList<>();
        for (Writing writer : writers) {
            micros.add(writer.write(plan.round()).cpuMicrosPerRequest());
        }
        return micros;
    }

    private Cluster prepare(String name) throws IOException {
        return product.prepare(Files.createDirectories(directory.resolve(name)), 1);
    }
}
