package dev.klamm.bench;

import dev.klamm.testing.S3Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.kafka.common.utils.Utils;

/** The workloads for which a system has the machine to itself. */
record Trial(Product product, Path directory, Plan plan, Report report) {
    private interface Measurement {
        Map<Figure, Double> of(Cluster cluster) throws Exception;
    }

    void run() {
        onNewBroker(Workload.PARTITIONS, cluster -> new ManyPartitions(cluster).run());
        if (product instanceof Klamm klamm) {
            new Trial(KeyCompaction.constrained(klamm), directory, plan, report)
                    .onNewBroker(Workload.COMPACTION, cluster -> new KeyCompaction(cluster, plan.keys()).run());
            if (plan.hasAny(Workload.TIERING)) {
                attempt("the S3 server", () -> tiering(klamm));
            }
            if (plan.hasAny(Workload.GROWTH)) {
                attempt(
                        "growth",
                        () -> report.add(product.name(), new Growth(product, directory.resolve("growth"), plan).run()));
            }
            onNewBroker(Workload.LONG_LOG, this::longLog);
            onNewBroker(
                    Workload.ENDURANCE, cluster -> new Endurance(cluster, Loads.all(cluster)).run(plan.endurance()));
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

    private void attempt(String name, Report.Stage stage) {
        report.attempt(product.name() + ", " + name + ",", stage);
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

    private Map<Figure, Double> longLog(Cluster cluster) throws Exception {
        var log = new LongLog(cluster, plan);
        Map<Figure, Double> figures = log.run();
        Load coldReader = log.coldReader();
        roundsOf(cluster).run("a cold reader", any -> List.of(coldReader));
        return figures;
    }

    private void threeBrokers() throws Exception {
        try (Cluster cluster = prepare("cluster", 3)) {
            cluster.launch();
            cluster.awaitWhole();
            if (plan.hasAny(Workload.REPLICATED)) {
                Load replicated = new Writing(
                        cluster, Shape.REPLICATED, cost -> cost.asBulk(Figure.REPLICATED_RATE, Figure.REPLICATED_CPU));
                roundsOf(cluster).run("cluster", any -> List.of(replicated));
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
            try (Cluster cluster =
                    Tiering.using(s3, klamm).prepare(Files.createDirectories(directory.resolve("tiering")), 1)) {
                cluster.launch();
                cluster.awaitWhole();
                var tiering = new Tiering(cluster, s3);
                roundsOf(cluster).run("remote reads", any -> List.of(new TieredReading(tiering)));
                roundsOf(cluster).run("uploads", any -> List.of(new TieredWriting(tiering)));
                finish(cluster);
            }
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

    private Rounds roundsOf(Cluster cluster) {
        return new Rounds(List.of(new Rounds.Entrant(product.name(), cluster)), plan, report);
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
}
