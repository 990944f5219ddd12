package dev.klamm.bench;

import dev.klamm.bench.Rounds.Entrant;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * The workloads for one broker, with all systems running at once and taking turns. The speed of a shared machine drifts
 * by the minute, which would otherwise pass for a difference between them.
 */
record Contest(List<Product> products, Path directory, Plan plan, Report report) {
    private static final double COLD_SECONDS = 30;

    private interface Stage {
        void run(List<Entrant> entrants) throws Exception;
    }

    private interface Preparation {
        Cluster of(Product product, Path directory) throws IOException;
    }

    void run() {
        if (plan.hasAny(Workload.LAUNCH)) {
            report.attempt("launch", () -> new Launches(products, directory, plan.rounds(), report).run());
        }
        if (plan.hasAny(Workload.COLD, Workload.PERF_TOOLS)
                || Loads.WORKLOADS.stream().anyMatch(plan::hasAny)) {
            report.attempt(
                    "one broker", () -> withAll("broker", (product, at) -> product.prepare(at, 1), this::oneBroker));
        }
        if (plan.hasAny(Workload.DEFAULT_FLUSH)) {
            report.attempt("the default flush", this::withAndWithoutFlush);
        }
        if (plan.hasAny(Workload.TLS)) {
            report.attempt("tls", this::overTls);
        }
    }

    private void oneBroker(List<Entrant> entrants) throws Exception {
        if (plan.hasAny(Workload.COLD)) {
            for (Entrant entrant : entrants) {
                cold(entrant);
            }
        }
        Rounds rounds = new Rounds(entrants, plan, report);
        rounds.run("one broker", cluster -> Loads.of(cluster, plan.workloads()));
        if (plan.hasAny(Workload.PERF_TOOLS)) {
            rounds.run("Kafka's tools", PerfTools::plainAndCompressed);
        }
    }

    /** Each system runs twice, so that the rounds with and without the flush take turns too. */
    private void withAndWithoutFlush() throws Exception {
        withAll(
                "flushed",
                (product, at) -> product.flushing().prepare(at, 1),
                flushed -> withAll(
                        "unflushed",
                        (product, at) -> product.prepare(at, 1),
                        unflushed -> compare(flushed, unflushed)));
    }

    private void compare(List<Entrant> flushed, List<Entrant> unflushed) throws Exception {
        Map<Cluster, Load> loads = new HashMap<>();
        flushed.forEach(
                each -> loads.put(each.cluster(), new PerfProducer(each.cluster(), Figure.FLUSHED_PRODUCER_RATE)));
        unflushed.forEach(
                each -> loads.put(each.cluster(), new PerfProducer(each.cluster(), Figure.UNFLUSHED_PRODUCER_RATE)));
        new Rounds(Stream.concat(flushed.stream(), unflushed.stream()).toList(), plan, report)
                .run("with and then without a flush", cluster -> List.of(Objects.requireNonNull(loads.get(cluster))));
    }

    private void overTls() throws Exception {
        Map<Cluster, Load> loads = new HashMap<>();
        Preparation withListener = (product, at) -> {
            var listener = new TlsListener(at);
            Cluster cluster = product.prepare(at, listener);
            loads.put(cluster, new OverTls(cluster, listener));
            return cluster;
        };
        withAll(
                "tls",
                withListener,
                entrants -> new Rounds(entrants, plan, report)
                        .run("TLS", cluster -> List.of(Objects.requireNonNull(loads.get(cluster)))));
    }

    /** The first seconds of load on a new broker. The gaps between rounds do not count. */
    private void cold(Entrant entrant) throws Exception {
        Writing batches = new Writing(entrant.cluster(), Shape.BATCHES, cost -> Map.of());
        Cost total = Cost.NONE;
        while (total.seconds() < COLD_SECONDS) {
            total = total.plus(batches.write(Duration.ofSeconds(3)));
        }
        batches.cleanUp();
        report.add(entrant.system(), List.of(total.asBulk(Figure.COLD_RATE, Figure.COLD_CPU)));
    }

    private void withAll(String name, Preparation preparation, Stage stage) throws Exception {
        List<Entrant> entrants = new ArrayList<>();
        try {
            for (Product product : products) {
                Cluster cluster = preparation.of(
                        product,
                        Files.createDirectories(product.directoryIn(directory).resolve(name)));
                entrants.add(new Entrant(product.name(), cluster));
                cluster.launch();
                cluster.awaitWhole();
            }
            stage.run(entrants);
            if (plan.stopsGently()) {
                entrants.forEach(entrant -> entrant.cluster().stopBrokers());
            }
        } finally {
            for (Entrant entrant : entrants) {
                entrant.cluster().close();
            }
        }
    }
}
