package dev.klamm.bench;

import dev.klamm.testing.ProcessCluster;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Resident memory through a long mix of loads, whose topics and connections come and go. */
record MemoryGrowthBenchmark(ProcessCluster cluster, List<MeasuredLoad> loads) {
    private static final Duration TURN = Duration.ofSeconds(1);

    Map<ReportRow, Double> run(Duration duration) throws Exception {
        List<Double> megabytes = new ArrayList<>();
        for (long endNanos = System.nanoTime() + duration.toNanos(); System.nanoTime() - endNanos < 0; ) {
            for (MeasuredLoad load : loads) {
                load.round(TURN);
                megabytes.add(ProcessUsage.of(cluster).residentBytes() / 1e6);
            }
        }
        // The first quarter is left out, since the heap and the code cache are still growing then.
        int quarter = megabytes.size() / 4;
        return Map.of(
                ReportRow.MEMORY_EARLY, BenchmarkReport.median(megabytes.subList(quarter, 2 * quarter)),
                ReportRow.MEMORY_LATE, BenchmarkReport.median(megabytes.subList(3 * quarter, megabytes.size())));
    }
}
