package dev.klamm.bench;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Resident memory through a long mix of loads, whose topics and connections come and go. */
record Endurance(Cluster cluster, List<Load> loads) {
    private static final Duration TURN = Duration.ofSeconds(1);

    Map<Figure, Double> run(Duration duration) throws Exception {
        List<Double> megabytes = new ArrayList<>();
        for (long endNanos = System.nanoTime() + duration.toNanos(); System.nanoTime() - endNanos < 0; ) {
            for (Load load : loads) {
                load.round(TURN);
                megabytes.add(Usage.of(cluster).residentBytes() / 1e6);
            }
        }
        // The first quarter is left out: the heap and the compiled code find their size in it.
        int quarter = megabytes.size() / 4;
        return Map.of(
                Figure.MEMORY_EARLY, Report.median(megabytes.subList(quarter, 2 * quarter)),
                Figure.MEMORY_LATE, Report.median(megabytes.subList(3 * quarter, megabytes.size())));
    }
}
