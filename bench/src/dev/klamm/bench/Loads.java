package dev.klamm.bench;

import java.util.List;
import java.util.Map;
import java.util.Set;

/** The loads of prepared requests that one broker is warmed with together. */
final class Loads {
    static final List<Workload> WORKLOADS = List.of(
            Workload.BATCHES,
            Workload.SINGLES,
            Workload.READ,
            Workload.LATENCY,
            Workload.FLUSH,
            Workload.COMMITS,
            Workload.TRANSACTIONS);

    private Loads() {}

    static List<Load> all(Cluster cluster) {
        return of(cluster, Set.copyOf(WORKLOADS));
    }

    static List<Load> of(Cluster cluster, Set<Workload> wanted) {
        return WORKLOADS.stream()
                .filter(wanted::contains)
                .map(workload -> of(cluster, workload))
                .toList();
    }

    private static Load of(Cluster cluster, Workload workload) {
        return switch (workload) {
            case BATCHES ->
                new Writing(cluster, Shape.BATCHES, cost -> cost.asBulk(Figure.BATCH_RATE, Figure.BATCH_CPU));
            case SINGLES ->
                new Writing(
                        cluster,
                        Shape.SINGLES,
                        cost -> Map.of(
                                Figure.SINGLE_RATE,
                                cost.requestsPerSecond(),
                                Figure.SINGLE_CPU,
                                cost.cpuMicrosPerRequest()));
            case READ -> new Reading(cluster);
            case LATENCY -> new Latency(cluster);
            case FLUSH ->
                new Writing(cluster, Shape.FLUSHED, cost -> Map.of(Figure.FLUSHED_RATE, cost.requestsPerSecond()));
            case COMMITS -> new Commits(cluster);
            case TRANSACTIONS -> new Transactions(cluster);
            default -> throw new IllegalArgumentException(workload + " does not run in rounds beside others.");
        };
    }
}
