package dev.klamm.bench;

import dev.klamm.testing.S3Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.kafka.common.utils.Utils;

/** Takes one system through the plan: first as a single broker, then as three. */
record Trial(Product product, Path directory, Plan plan, Report report) {
    private static final double COLD_SECONDS = 30;

    private interface Stage {
        void run() throws Exception;
    }

    private interface Measurement {
        Map<Figure, Double> of(Cluster cluster) throws Exception;
    }

    void run() {
        if (plan.hasAny(Workload.LAUNCH)) {
            attempt(
                    "launch",
                    () -> report.add(
                            product.name(), new Launches(product, directory.resolve("launch"), plan.rounds()).run()));
        }
        if (plan.hasAny(
                Workload.COLD,
                Workload.BATCHES,
                Workload.SINGLES,
                Workload.READ,
                Workload.LATENCY,
                Workload.FLUSH,
                Workload.COMMITS,
                Workload.TRANSACTIONS,
                Workload.PERF_TOOLS)) {
            attempt("one broker", this::oneBroker);
        }
        if (plan.hasAny(Workload.TLS)) {
            attempt("tls", this::overTls);
        }
        onNewBroker(Workload.PARTITIONS, cluster -> new ManyPartitions(cluster).run());
        if (product instanceof Klamm klamm) {
            new Trial(KeyCompaction.constrained(klamm), directory, plan, report)
                    .onNewBroker(Workload.COMPACTION, cluster -> new KeyCompaction(cluster, plan.keys()).run());
            if (plan.hasAny(Workload.TIERING)) {
                attempt("the S3 server", () -> tiering(klamm));
            }
            onNewBroker(Workload.GROWTH, cluster -> new Growth(cluster, plan).run());
            onNewBroker(Workload.LONG_LOG, cluster -> new LongLog(cluster, plan).run());
            onNewBroker(
                    Workload.ENDURANCE,
                    cluster -> new Endurance(cluster, List.copyOf(loads(cluster).values())).run(plan.endurance()));
        }
        if (plan.hasAny(Workload.REPLICATED, Workload.KILL, Workload.FREEZE, Workload.ROLLING) || runsSteady()) {
            attempt("cluster", this::threeBrokers);
        }
        if (plan.hasAny(Workload.COORDINATOR_LOAD)) {
            attempt("coordinator load", this::coordinatorLoad);
        }
        if (plan.hasAny(Workload.TAKEOVER)) {
            attempt("takeover", this::takeover);
        }
    }

    /** A failure costs the figures of its stage, and no others. */
    private void attempt(String name, Stage stage) {
        try {
            stage.run();
        } catch (Exception e) {
            report.fail(product.name() + ", " + name + ",", e);
        }
    }

    /** For a workload that runs once, and needs a broker to itself. */
    private void onNewBroker(Workload workload, Measurement measurement) {
        if (plan.hasAny(workload)) {
            String name = workload.name().toLowerCase(Locale.ROOT);
            attempt(name, () -> {
                try (Cluster cluster = prepare(name, 1)) {
                    cluster.launch();
                    cluster.awaitWhole();
                    report.add(product.name(), List.of(measurement.of(cluster)));
                    finish(cluster);
                }
            });
        }
    }

    private void oneBroker() throws Exception {
        try (Cluster cluster = prepare("broker", 1)) {
            cluster.launch();
            cluster.awaitWhole();
            if (plan.hasAny(Workload.COLD)) {
                cold(new Writing(cluster, Shape.BATCHES, cost -> Map.of()));
            }
            Map<Workload, Load> wanted = loads(cluster);
            wanted.keySet().retainAll(plan.workloads());
            Rounds rounds = new Rounds(product.name(), cluster, plan, report);
            rounds.run(List.copyOf(wanted.values()));
            if (plan.hasAny(Workload.PERF_TOOLS)) {
                rounds.runAfterOneRoundOfEach(PerfTools.plainAndCompressed(cluster));
            }
            finish(cluster);
        }
    }

    private void overTls() throws Exception {
        Path stage = Files.createDirectories(directory.resolve("tls"));
        var listener = new TlsListener(stage);
        try (Cluster cluster = product.prepare(stage, listener)) {
            cluster.launch();
            cluster.awaitWhole();
            new Rounds(product.name(), cluster, plan, report).run(List.of(new OverTls(cluster, listener)));
            finish(cluster);
        }
    }

    private static Map<Workload, Load> loads(Cluster cluster) {
        Map<Workload, Load> loads = new EnumMap<>(Workload.class);
        loads.put(
                Workload.BATCHES,
                new Writing(cluster, Shape.BATCHES, cost -> bulk(cost, Figure.BATCH_RATE, Figure.BATCH_CPU)));
        loads.put(Workload.SINGLES, new Writing(cluster, Shape.SINGLES, Trial::singles));
        loads.put(Workload.READ, new Reading(cluster));
        loads.put(Workload.LATENCY, new Latency(cluster));
        loads.put(Workload.FLUSH, new Writing(cluster, Shape.FLUSHED, Trial::flushed));
        loads.put(Workload.COMMITS, new Commits(cluster));
        loads.put(Workload.TRANSACTIONS, new Transactions(cluster));
        return loads;
    }

    /** The first seconds of load on a new broker. The gaps between rounds do not count. */
    private void cold(Writing batches) throws Exception {
        Cost total = Cost.NONE;
        while (total.seconds() < COLD_SECONDS) {
            total = total.plus(batches.write(Duration.ofSeconds(3)));
        }
        batches.cleanUp();
        report.add(product.name(), List.of(bulk(total, Figure.COLD_RATE, Figure.COLD_CPU)));
    }

    private void threeBrokers() throws Exception {
        try (Cluster cluster = prepare("cluster", 3)) {
            cluster.launch();
            cluster.awaitWhole();
            if (plan.hasAny(Workload.REPLICATED)) {
                Load replicated = new Writing(
                        cluster, Shape.REPLICATED, cost -> bulk(cost, Figure.REPLICATED_RATE, Figure.REPLICATED_CPU));
                new Rounds(product.name(), cluster, plan, report).run(List.of(replicated));
            }
            if (runsSteady()) {
                report.add(product.name(), List.of(new Steady(cluster).run(plan.steady())));
                report.note("The steady load ran for " + plan.steady().toSeconds() + " s.");
            }
            failovers(new Failover(cluster));
            finish(cluster);
        }
    }

    private void coordinatorLoad() throws Exception {
        try (Cluster cluster = prepare("coordinator", 3)) {
            cluster.launch();
            cluster.awaitWhole();
            add(Figure.COORDINATOR_LOAD, new CoordinatorLoad(cluster).seconds());
        }
    }

    /** It needs the server that {@code .ci/install-s3} installs. */
    private void tiering(Klamm klamm) throws Exception {
        Path store = directory.resolve("s3").toAbsolutePath();
        try (var s3 = new S3Server(store)) {
            s3.start();
            new Trial(Tiering.using(s3, klamm), directory, plan, report)
                    .onNewBroker(Workload.TIERING, cluster -> new Tiering(cluster, s3, plan).run());
        } finally {
            Utils.delete(store.toFile());
        }
    }

    private void takeover() throws Exception {
        try (Cluster cluster = prepare("takeover", 3)) {
            cluster.launch();
            cluster.awaitWhole();
            add(Figure.TAKEOVER, new Takeover(cluster, plan.takeoverPartitions()).seconds());
            report.note("The killed controller had " + plan.takeoverPartitions() + " partitions of three replicas.");
        }
    }

    /** Each fault happens once. Freezes come first, since a restarted broker is cold. */
    private void failovers(Failover failover) throws Exception {
        if (plan.hasAny(Workload.FREEZE)) {
            add(Figure.LEADER_FROZEN, failover.freezeLeader());
            add(Figure.CONTROLLER_FROZEN, failover.freezeController());
        }
        if (plan.hasAny(Workload.KILL)) {
            add(Figure.LEADER_KILLED, failover.killLeader());
            add(Figure.CONTROLLER_KILLED, failover.killController());
        }
        if (plan.hasAny(Workload.ROLLING)) {
            add(Figure.ROLLING_RESTART, failover.rollingRestart());
        }
    }

    private boolean runsSteady() {
        return plan.hasAny(Workload.STEADY) && product instanceof Klamm;
    }

    private Cluster prepare(String stage, int brokers) throws IOException {
        return product.prepare(Files.createDirectories(directory.resolve(stage)), brokers);
    }

    private void finish(Cluster cluster) {
        if (plan.stopsGently()) {
            cluster.stopBrokers();
        }
    }

    private void add(Figure figure, double value) {
        report.add(product.name(), List.of(Map.of(figure, value)));
    }

    private static Map<Figure, Double> bulk(Cost cost, Figure rate, Figure cpu) {
        return Map.of(rate, cost.megabytesPerSecond(), cpu, cost.cpuSecondsPerGigabyte());
    }

    private static Map<Figure, Double> singles(Cost cost) {
        return Map.of(Figure.SINGLE_RATE, cost.requestsPerSecond(), Figure.SINGLE_CPU, cost.cpuMicrosPerRequest());
    }

    private static Map<Figure, Double> flushed(Cost cost) {
        return Map.of(Figure.FLUSHED_RATE, cost.requestsPerSecond());
    }
}
