package dev.klamm.bench;

import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** What a one-record request costs once a broker has many idle connections or partitions, against its cost with ten. */
record Growth(Cluster cluster, Plan plan) {
    private static final Shape TEN = new Shape(10, 10, 1, 100, Frames.ACKS_LEADER, Map.of());
    private static final int CONNECTIONS = 10_000;

    Map<Figure, Double> run() throws Exception {
        Writing writing = new Writing(cluster, TEN, cost -> Map.of());
        writing.write(plan.maxWarmUp().dividedBy(3));
        double alone = cpuPerRequest(writing);
        double withConnections = besideIdleConnections(writing);
        new ManyPartitions(cluster).create();
        writing.write(plan.maxWarmUp().dividedBy(3));
        double withPartitions = cpuPerRequest(writing);
        return Map.of(
                Figure.GROWTH_CONNECTIONS, withConnections / alone, Figure.GROWTH_PARTITIONS, withPartitions / alone);
    }

    private double besideIdleConnections(Writing writing) throws Exception {
        List<SocketChannel> idle = new ArrayList<>();
        try {
            while (idle.size() < CONNECTIONS - TEN.connections()) {
                idle.add(Connection.open(cluster.brokers().get(0).port()));
            }
            writing.write(plan.round());
            return cpuPerRequest(writing);
        } finally {
            closeAll(idle);
        }
    }

    private double cpuPerRequest(Writing writing) throws Exception {
        Duration round = plan.round();
        List<Double> costs = new ArrayList<>();
        while (costs.size() < plan.rounds()) {
            costs.add(writing.write(round).cpuMicrosPerRequest());
        }
        return Report.median(costs);
    }

    private static void closeAll(List<SocketChannel> channels) throws IOException {
        for (SocketChannel channel : channels) {
            channel.close();
        }
    }
}
