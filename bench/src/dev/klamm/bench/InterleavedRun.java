package dev.klamm.bench;

import dev.klamm.bench.RoundScheduler.Participant;
import dev.klamm.testing.BrokerSystem;
import dev.klamm.testing.KafkaSystem;
import dev.klamm.testing.ProcessCluster;
import dev.klamm.testing.TlsTestListener;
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
 * Runs the single-broker workloads, with all systems up at once and their rounds interleaved. The speed of a shared
 * machine drifts by the minute, which could otherwise be mistaken for a difference between the systems.
 */
record InterleavedRun(List<BrokerSystem> systems, Path directory, BenchmarkPlan plan, BenchmarkReport report) {
    private static final double COLD_SECONDS = 30;

    private interface Measurement {
        void run(List<Participant> participants) throws Exception;
    }

    private interface Preparation {
        ProcessCluster of(BrokerSystem brokerSystem, Path directory) throws IOException;
    }

    void run() {
        if (plan.hasAny(Workload.LAUNCH)) {
            report.attempt("launch", () -> new LaunchBenchmark(systems, directory, plan.rounds(), report).run());
        }
        if (plan.hasAny(Workload.COLD, Workload.PERF_TOOLS, Workload.SMALL_RECORDS, Workload.SCHEMA_VALIDATION)
                || SingleBrokerLoads.WORKLOADS.stream().anyMatch(plan::hasAny)) {
            report.attempt(
                    "one broker",
                    () -> withAll("broker", (brokerSystem, at) -> brokerSystem.prepare(at, 1), this::oneBroker));
        }
        if (plan.hasAny(Workload.DEFAULT_FLUSH)) {
            report.attempt("the default flush", this::withAndWithoutFlush);
        }
        if (plan.hasAny(Workload.TLS)) {
            report.attempt("tls", this::overTls);
        }
        if (plan.hasAny(Workload.SHARE, Workload.SHARE_TUNED)) {
            report.attempt("share groups", this::shareGroups);
        }
        if (plan.hasAny(Workload.MIRROR)) {
            report.attempt("mirror", () -> new MirrorBenchmark(systems, directory, plan, report).run());
        }
    }

    private void oneBroker(List<Participant> participants) throws Exception {
        if (plan.hasAny(Workload.COLD)) {
            for (Participant participant : participants) {
                cold(participant);
            }
        }
        RoundScheduler rounds = new RoundScheduler(participants, plan, report);
        rounds.run("one broker", cluster -> SingleBrokerLoads.of(cluster, plan.workloads()));
        if (plan.hasAny(Workload.PERF_TOOLS)) {
            rounds.run("Kafka's tools", PerfTools::plainAndCompressed);
        }
        if (plan.hasAny(Workload.SMALL_RECORDS)) {
            rounds.run(
                    "small records",
                    cluster -> List.of(new ProduceLoad(
                            cluster,
                            ProduceShape.SMALL_RECORDS,
                            cost -> cost.asBulk(ReportRow.SMALL_RATE, ReportRow.SMALL_CPU))));
        }
        if (plan.hasAny(Workload.SCHEMA_VALIDATION)) {
            rounds.run("schema validation", SchemaValidationLoad::allOn);
        }
    }

    /** Starts each system twice, so that the rounds with and without the flush are interleaved too. */
    private void withAndWithoutFlush() throws Exception {
        withAll(
                "flushed",
                (brokerSystem, at) -> brokerSystem.flushing().prepare(at, 1),
                flushed -> withAll(
                        "unflushed",
                        (brokerSystem, at) -> brokerSystem.prepare(at, 1),
                        unflushed -> compare(flushed, unflushed)));
    }

    private void compare(List<Participant> flushed, List<Participant> unflushed) throws Exception {
        Map<ProcessCluster, MeasuredLoad> loads = new HashMap<>();
        flushed.forEach(
                each -> loads.put(each.cluster(), new PerfProducer(each.cluster(), ReportRow.FLUSHED_PRODUCER_RATE)));
        unflushed.forEach(
                each -> loads.put(each.cluster(), new PerfProducer(each.cluster(), ReportRow.UNFLUSHED_PRODUCER_RATE)));
        new RoundScheduler(Stream.concat(flushed.stream(), unflushed.stream()).toList(), plan, report)
                .run("with and then without a flush", cluster -> List.of(Objects.requireNonNull(loads.get(cluster))));
    }

    private void overTls() throws Exception {
        Map<ProcessCluster, MeasuredLoad> loads = new HashMap<>();
        Preparation withListener = (brokerSystem, at) -> {
            var listener = new TlsTestListener(at);
            ProcessCluster cluster = brokerSystem.prepare(at, listener);
            loads.put(cluster, new TlsLoad(cluster, listener));
            return cluster;
        };
        withAll(
                "tls",
                withListener,
                participants -> new RoundScheduler(participants, plan, report)
                        .run("TLS", cluster -> List.of(Objects.requireNonNull(loads.get(cluster)))));
    }

    /** Kafka 3.9 has none. */
    private void shareGroups() throws Exception {
        List<BrokerSystem> able = systems.stream()
                .filter(system ->
                        !(system instanceof KafkaSystem kafka && kafka.release().runsOnZooKeeper()))
                .toList();
        if (!able.isEmpty()) {
            new InterleavedRun(able, directory, plan, report)
                    .withAll(
                            "share",
                            (brokerSystem, at) -> brokerSystem.prepare(at, 1),
                            participants -> new RoundScheduler(participants, plan, report)
                                    .run("share groups", cluster -> ShareLoad.allOn(cluster, plan)));
        }
    }

    /** The first seconds of load on a new broker. The gaps between rounds do not count. */
    private void cold(Participant participant) throws Exception {
        ProduceLoad batches = new ProduceLoad(participant.cluster(), ProduceShape.BATCHES, cost -> Map.of());
        LoadCost total = LoadCost.NONE;
        while (total.seconds() < COLD_SECONDS) {
            total = total.plus(batches.write(Duration.ofSeconds(3)));
        }
        batches.cleanUp();
        report.add(participant.system(), List.of(total.asBulk(ReportRow.COLD_RATE, ReportRow.COLD_CPU)));
    }

    private void withAll(String name, Preparation preparation, Measurement measurement) throws Exception {
        List<Participant> participants = new ArrayList<>();
        try {
            for (BrokerSystem brokerSystem : systems) {
                ProcessCluster cluster = preparation.of(
                        brokerSystem,
                        Files.createDirectories(
                                brokerSystem.directoryIn(directory).resolve(name)));
                participants.add(new Participant(brokerSystem.name(), cluster));
                cluster.launch();
                cluster.awaitWhole();
            }
            measurement.run(participants);
            if (plan.stopsGently()) {
                participants.forEach(participant -> participant.cluster().stopBrokers());
            }
        } finally {
            for (Participant participant : participants) {
                participant.cluster().close();
            }
        }
    }
}
