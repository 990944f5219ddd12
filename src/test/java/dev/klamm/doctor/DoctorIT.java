package dev.klamm.doctor;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.monitor.Severity;
import dev.klamm.testing.BrokerProcess;
import dev.klamm.testing.ChildProcess;
import dev.klamm.testing.Clients;
import dev.klamm.testing.ClusterPlan;
import dev.klamm.testing.LocalCluster;
import dev.klamm.testing.Ports;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Causes the faults that need load, or a process with limits and a clock of its own. */
@Tag("external")
@SuppressWarnings("FutureReturnValueIgnored") // A write that fails shows as a finding that does not come.
class DoctorIT {
    private static final String KILOBYTE = "x".repeat(1000);

    @TempDir
    Path root;

    @Test
    void evenLoadGetsNoFindingAndOneKeyMakesAHotPartition() throws Exception {
        try (var cluster = LocalCluster.start(3);
                var producer = cluster.clients().producer(Map.of("linger.ms", 5));
                var consumer = cluster.clients().consumer(Map.of("group.id", "readers"))) {
            cluster.clients().createTopic("even", 6, 3);
            cluster.clients().createTopic("skewed", 6, 3);
            consumer.subscribe(List.of("even", "skewed"));
            var doctor = new Findings(cluster.bootstrapServers());
            doctor.awaitNone();

            // The even topic has had its load for as long as the other one, when that is found.
            List<Finding> first = underLoad(
                    () -> {
                        for (int i = 0; i < 600; i++) {
                            producer.send(new ProducerRecord<>("even", "key-" + i, "value"));
                            producer.send(
                                    new ProducerRecord<>("skewed", i % 4 == 0 ? "key-" + i : "celebrity", "value"));
                        }
                        consumer.poll(Duration.ZERO);
                    },
                    () -> Awaitility.await()
                            .atMost(Clients.TIMEOUT)
                            .pollInterval(Duration.ofSeconds(1))
                            .until(
                                    () -> Findings.ofTheCluster(doctor.now().findings()),
                                    findings -> !findings.isEmpty()));

            assertThat(first).singleElement().satisfies(finding -> {
                assertThat(finding.rule()).isEqualTo("hotPartition");
                assertThat(finding.topic()).isEqualTo("skewed");
            });
            assertThat(doctor.klamm().ok(first.get(0).command().substring("klamm ".length())))
                    .contains("celebrity=value");
        }
    }

    @Test
    void aDiskThatFillsIsForecastWithTheTopicThatFillsIt() throws Exception {
        // In memory, where no other test writes.
        Path memory = Files.createTempDirectory(Path.of("/dev/shm"), "klamm");
        long reserveBytes = Math.max(0, memory.toFile().getUsableSpace() - (120L << 20));
        try (var cluster = LocalCluster.start(
                        1,
                        Map.of("log.dirs", memory.toString(), "log.dir.min.free.bytes", Long.toString(reserveBytes)));
                var producer = cluster.clients().producer()) {
            cluster.clients().createTopic("small", 1, 1);
            cluster.clients().createTopic("runaway", 1, 1);
            var doctor = new Findings(cluster.bootstrapServers());

            Finding finding = underLoad(
                    () -> {
                        producer.send(new ProducerRecord<>("small", KILOBYTE));
                        IntStream.range(0, 50).forEach(i -> producer.send(new ProducerRecord<>("runaway", KILOBYTE)));
                    },
                    () -> doctor.await("diskFilling"));

            assertThat(finding.level()).isEqualTo(Severity.CRITICAL);
            assertThat(finding.message()).containsPattern("will be full in about \\d+ (s|min)");
            assertThat(finding.command()).isEqualTo("klamm configs set --topic=runaway retention.bytes=BYTES");
            assertThat(finding.evidence())
                    .anyMatch(line -> line.matches("runaway takes .*, and gains .* KiB a second."));
        } finally {
            LocalCluster.delete(memory);
        }
    }

    @Test
    void aBrokerOfAnotherBuildWithAWrongClockAndLowLimits() {
        try (var cluster = LocalCluster.planned(2, Map.of())) {
            cluster.startBroker(1);
            List<String> launcher =
                    List.of("prlimit", "--nofile=1024", "env", "LD_PRELOAD=/usr/$LIB/faketime/libfaketimeMT.so.1");
            Map<String, String> environment = Map.of(
                    "FAKETIME",
                    "+10m",
                    "FAKETIME_DONT_FAKE_MONOTONIC",
                    "1",
                    "FAKETIME_FORCE_MONOTONIC_FIX",
                    "0",
                    "_JAVA_OPTIONS",
                    "-Xmx128m");
            try (var odd = BrokerProcess.launchPlain(
                    launcher,
                    root,
                    environment,
                    BrokerProcess.overrides(cluster.plan().settings(2)))) {
                odd.awaitBanner();
                var doctor = new Findings(cluster.broker(1).bootstrapServers());

                assertThat(doctor.await("clocksDiffer").message())
                        .matches("The clock of broker 2 is (9|10) min ahead of that of broker 1.");
                assertThat(doctor.await("versionsDiffer").evidence()).hasSize(2).contains("Broker 1: unpackaged");
                assertThat(doctor.await("openFilesLow", finding -> finding.brokerId() == 2)
                                .message())
                        .isEqualTo("Broker 2 may open only 1024 files.");
                assertThat(doctor.await("heapLow").message()).startsWith("Broker 2 has a heap of only 12");
            }
        }
    }

    @Test
    void aHeapThatStaysFullAfterACollectionIsCritical() throws Exception {
        var plan = new ClusterPlan(root, 1, Map.of("max.groups.bytes", "1000000000"));
        try (var broker = BrokerProcess.launch(
                                root, Map.of("_JAVA_OPTIONS", "-Xmx128m"), BrokerProcess.overrides(plan.settings(1)))
                        .awaitBanner();
                Admin admin = new Clients(broker.bootstrapServers()).admin()) {
            admin.createTopics(List.of(new NewTopic("wide", 100, (short) 1)))
                    .all()
                    .get();
            Map<TopicPartition, OffsetAndMetadata> offsets = IntStream.range(0, 100)
                    .boxed()
                    .collect(toMap(
                            index -> new TopicPartition("wide", index),
                            index -> new OffsetAndMetadata(0, KILOBYTE.repeat(4))));
            var doctor = new Findings(broker.bootstrapServers());

            // Each group holds 400 kB, so the heap fills in steps of 6 MB.
            for (int group = 1; doctor.now().level() != Severity.CRITICAL; ) {
                do {
                    admin.alterConsumerGroupOffsets("group-" + group, offsets)
                            .all()
                            .get();
                } while (group++ % 15 != 0 || group < 150);
                new ProcessBuilder(
                                Path.of(ChildProcess.JAVA)
                                        .resolveSibling("jcmd")
                                        .toString(),
                                Long.toString(broker.pid()),
                                "GC.run")
                        .start()
                        .waitFor();
            }

            assertThat(doctor.now().summary()).startsWith("Broker 1 is running out of heap");
        }
    }

    @Test
    void aBrokerThatOthersCannotReachAtItsAddressIsNamed() {
        try (var cluster = LocalCluster.planned(2, Map.of())) {
            cluster.startBroker(1);
            String closed = "127.0.0.1:" + Ports.free();
            cluster.plan().settings(2).put("advertised.listeners", "PLAINTEXT://" + closed);
            try (var astray = BrokerProcess.launch(cluster.plan().settings(2))) {
                var doctor = new Findings(cluster.broker(1).bootstrapServers());

                Finding finding = doctor.await("addressUnreachable");

                assertThat(finding.message())
                        .as(astray.output())
                        .isEqualTo("Broker 2 advertises " + closed + ", which cannot be reached.");
                assertThat(finding.evidence()).anyMatch(line -> line.startsWith("From broker 1: "));
            }
        }
    }

    @Test
    void aBrokerThatHangsIsNotSaidToAdvertiseAWrongAddress() {
        // The controller does not suspect it, as none does when it is the controller that hangs.
        try (var cluster = LocalCluster.planned(2, Map.of("failure.detection.timeout.ms", "600000"))) {
            cluster.startBroker(1);
            try (var doomed = BrokerProcess.launch(cluster.plan().settings(2)).awaitBanner()) {
                var doctor = new Findings(cluster.broker(1).bootstrapServers());
                doctor.await("versionsDiffer");

                doomed.freeze();

                assertThat(doctor.now().findings())
                        .extracting(Finding::rule)
                        .contains("busSilent")
                        .doesNotContain("addressUnreachable");
                doomed.kill();
            }
        }
    }

    @Test
    void aRollingRestartIsNotTakenForAnotherFault() throws Exception {
        try (var cluster = LocalCluster.start(3)) {
            cluster.clients().createTopic("orders", 6, 3);
            var doctor = new Findings(cluster.broker(1).bootstrapServers());
            doctor.awaitNone();
            Set<String> rules = ConcurrentHashMap.newKeySet();

            underLoad(
                    () -> Findings.ofTheCluster(doctor.now().findings()).forEach(each -> rules.add(each.rule())),
                    () -> {
                        for (int id : List.of(2, 3)) {
                            cluster.restart(id);
                            doctor.awaitNone();
                        }
                        return rules;
                    });

            assertThat(rules)
                    .isNotEmpty()
                    .doesNotContain(
                            "addressUnreachable", "singleReplica", "noSpareReplica", "settingsDiffer", "logsSetAside");
        }
    }

    /** Writes a round ten times a second while it waits. */
    private static <T> T underLoad(Runnable round, Callable<T> wait) throws Exception {
        ScheduledExecutorService writer = Executors.newSingleThreadScheduledExecutor();
        try {
            Future<?> writing = writer.scheduleAtFixedRate(round, 0, 100, TimeUnit.MILLISECONDS);
            T result = wait.call();
            assertThat(writing).isNotDone();
            return result;
        } finally {
            writer.shutdown();
            writer.awaitTermination(1, TimeUnit.MINUTES);
        }
    }
}
