package dev.klamm.bench;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Warms a cluster with all its loads in turn, then measures each. */
record Rounds(String system, Cluster cluster, Plan plan, Report report) {
    /** The compilers are quiet once they take less than this share of one core. */
    private static final double QUIET = 0.05;

    private static final Duration QUIET_WINDOW = Duration.ofSeconds(4);

    void run(List<Load> loads) throws Exception {
        if (loads.isEmpty()) {
            return;
        }
        long startNanos = System.nanoTime();
        warmUp(loads);
        long warmNanos = System.nanoTime();
        double compilerSeconds = cluster.usage().compilerSeconds();
        measure(loads);
        report.note("%s, %s: warmed for %.0f s. Its compilers then took %.0f%% of a core while it was measured."
                .formatted(
                        system,
                        cluster.brokers().size() == 1 ? "one broker" : "cluster",
                        (warmNanos - startNanos) / 1e9,
                        100 * compilerShareSince(warmNanos, compilerSeconds)));
    }

    /** For loads whose rounds are long, on a cluster that others have warmed. */
    void runAfterOneRoundOfEach(List<Load> loads) throws Exception {
        for (Load load : loads) {
            load.round(plan.round());
        }
        measure(loads);
    }

    private void measure(List<Load> loads) throws Exception {
        for (Load load : loads) {
            List<Map<Figure, Double>> rounds = new ArrayList<>();
            while (rounds.size() < plan.rounds()) {
                rounds.add(load.round(plan.round()));
            }
            report.add(system, rounds);
            load.cleanUp();
        }
    }

    private void warmUp(List<Load> loads) throws Exception {
        long endNanos = System.nanoTime() + plan.maxWarmUp().toNanos();
        Duration turn = QUIET_WINDOW.dividedBy(Math.max(2, loads.size()));
        boolean quiet = false;
        while (!quiet && System.nanoTime() - endNanos < 0) {
            long startNanos = System.nanoTime();
            double compilerSeconds = cluster.usage().compilerSeconds();
            while (System.nanoTime() - startNanos < QUIET_WINDOW.toNanos()) {
                for (Load load : loads) {
                    load.round(turn);
                }
            }
            quiet = compilerShareSince(startNanos, compilerSeconds) < QUIET;
        }
    }

    private double compilerShareSince(long nanos, double compilerSeconds) {
        return (cluster.usage().compilerSeconds() - compilerSeconds) / ((System.nanoTime() - nanos) / 1e9);
    }
}
