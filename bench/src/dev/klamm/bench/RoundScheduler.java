package dev.klamm.bench;

import dev.klamm.testing.ProcessCluster;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Warms up each system with all its loads, and then measures each load, with the systems' rounds interleaved. */
record RoundScheduler(List<Participant> participants, BenchmarkPlan plan, BenchmarkReport report) {
    /** The JIT compilers count as quiet once they take less than this share of one core. */
    private static final double QUIET = 0.05;

    private static final Duration QUIET_WINDOW = Duration.ofSeconds(4);

    /** The extra warm-up that each load may get just before it is measured, as a share of the maximum warm-up. */
    private static final double SETTLING_SHARE = 0.15;

    record Participant(String system, ProcessCluster cluster) {}

    void run(String title, Function<ProcessCluster, List<MeasuredLoad>> loadsOf) throws Exception {
        List<Runner> runners = new ArrayList<>();
        for (Participant participant : participants) {
            runners.add(new Runner(participant, loadsOf.apply(participant.cluster())));
        }
        int loadCount = runners.get(0).loads.size();
        if (loadCount == 0) {
            return;
        }
        for (Runner runner : runners) {
            runner.warmUp();
        }
        for (int load = 0; load < loadCount; load++) {
            for (Runner runner : runners) {
                runner.settle(load);
            }
            for (int round = 0; round < plan.rounds(); round++) {
                for (Runner runner : runners) {
                    runner.measure(load);
                }
            }
            for (Runner runner : runners) {
                runner.finish(load);
            }
        }
        runners.forEach(runner -> runner.noteCompilers(title));
    }

    private final class Runner {
        private final Participant participant;
        private final List<MeasuredLoad> loads;
        private final List<Map<ReportRow, Double>> rounds = new ArrayList<>();
        private CompilerUsage warming = CompilerUsage.NONE;
        private CompilerUsage measuring = CompilerUsage.NONE;

        Runner(Participant participant, List<MeasuredLoad> loads) {
            this.participant = participant;
            this.loads = loads;
        }

        void warmUp() throws Exception {
            Duration turn = QUIET_WINDOW.dividedBy(Math.max(2, loads.size()));
            boolean quiet = false;
            while (!quiet && warming.seconds() < plan.maxWarmUp().toMillis() / 1e3) {
                CompilerUsage start = soFar();
                while (soFar().minus(start).seconds() < QUIET_WINDOW.toSeconds()) {
                    for (MeasuredLoad load : loads) {
                        load.round(turn);
                    }
                }
                CompilerUsage window = soFar().minus(start);
                warming = warming.plus(window);
                quiet = window.compilerShare() < QUIET;
            }
            for (MeasuredLoad load : loads) {
                load.cleanUp();
            }
        }

        /** Warms up again briefly, since new topics and a change of load make the JIT deoptimise some code. */
        void settle(int load) throws Exception {
            double leftSeconds = plan.maxWarmUp().toMillis() / 1e3 * SETTLING_SHARE;
            for (boolean quiet = false; !quiet && leftSeconds > 0; ) {
                CompilerUsage start = soFar();
                loads.get(load).round(plan.round());
                CompilerUsage round = soFar().minus(start);
                warming = warming.plus(round);
                leftSeconds -= round.seconds();
                quiet = round.compilerShare() < QUIET;
            }
        }

        void measure(int load) throws Exception {
            CompilerUsage start = soFar();
            rounds.add(loads.get(load).round(plan.round()));
            measuring = measuring.plus(soFar().minus(start));
        }

        void finish(int load) throws Exception {
            report.add(participant.system(), rounds);
            rounds.clear();
            loads.get(load).cleanUp();
        }

        void noteCompilers(String title) {
            report.note("%s, %s: warmed for %.0f s. Its compilers then took %.0f%% of a core while it was measured."
                    .formatted(participant.system(), title, warming.seconds(), 100 * measuring.compilerShare()));
        }

        private CompilerUsage soFar() {
            return new CompilerUsage(
                    System.nanoTime() / 1e9,
                    ProcessUsage.of(participant.cluster()).compilerSeconds());
        }
    }

    private record CompilerUsage(double seconds, double compilerSeconds) {
        static final CompilerUsage NONE = new CompilerUsage(0, 0);

        CompilerUsage plus(CompilerUsage other) {
            return new CompilerUsage(seconds + other.seconds, compilerSeconds + other.compilerSeconds);
        }

        CompilerUsage minus(CompilerUsage other) {
            return new CompilerUsage(seconds - other.seconds, compilerSeconds - other.compilerSeconds);
        }

        double compilerShare() {
            return compilerSeconds / seconds;
        }
    }
}
