package dev.klamm.bench;

import dev.klamm.testing.ProcessCluster;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The single-broker loads, which share one warm-up. */
final class SingleBrokerLoads {
    static final List<Workload> WORKLOADS = List.of(
            Workload.BATCHES,
            Workload.SINGLES,
            Workload.READ,
            Workload.LATENCY,
            Workload.FLUSH,
            Workload.COMMITS,
            Workload.TRANSACTIONS);

    private SingleBrokerLoads() {}

    static List<MeasuredLoad> all(ProcessCluster cluster) {
        return of(cluster, Set.copyOf(WORKLOADS));
    }

    static List<MeasuredLoad> of(ProcessCluster cluster, Set<Workload> wanted) {
        return WORKLOADS.stream()
                .filter(wanted::contains)
                .map(workload -> of(cluster, workload))
                .toList();
    }

    private static MeasuredLoad of(ProcessCluster cluster, Workload workload) {
        return switch (workload) {
            case BATCHES ->
                new ProduceLoad(
                        cluster, ProduceShape.BATCHES, cost -> cost.asBulk(ReportRow.BATCH_RATE, ReportRow.BATCH_CPU));
            case SINGLES ->
                new ProduceLoad(
                        cluster,
                        ProduceShape.SINGLES,
                        cost -> Map.of(
                                ReportRow.SINGLE_RATE,
                                cost.requestsPerSecond(),
                                ReportRow.SINGLE_CPU,
                                cost.cpuMicrosPerRequest()));
            case READ -> new FetchLoad(cluster);
            case LATENCY -> new EndToEndLatency(cluster);
            case FLUSH ->
                new ProduceLoad(
                        cluster,
                        ProduceShape.FLUSHED,
                        cost -> Map.of(ReportRow.FLUSHED_RATE, cost.requestsPerSecond()));
            case COMMITS -> new OffsetCommitLoad(cluster);
            case TRANSACTIONS -> new TransactionLoad(cluster);
            default -> throw new IllegalArgumentException(workload + " does not run in rounds beside others.");
        };
    }
}
