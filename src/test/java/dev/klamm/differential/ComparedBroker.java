package dev.klamm.differential;

import static org.awaitility.Awaitility.await;

import dev.klamm.testing.BrokerProcess;
import dev.klamm.testing.ChildProcess;
import dev.klamm.testing.KafkaRelease;
import dev.klamm.testing.Ports;
import dev.klamm.testing.WireClient;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.common.Uuid;

/** One of the two single-broker clusters that are compared. Both get the same settings. */
final class ComparedBroker implements AutoCloseable {
    static final Duration TIMEOUT = Duration.ofSeconds(90);

    /** The PLAIN login of a user who has no rights. */
    static final String TOKEN = "\0guest\0secret";

    private static final List<String> SMALL_JVM = KafkaRelease.cheapStartWith("-Xmx384m", "-Dzookeeper.forceSync=no");

    private static final List<String> PROTOCOLS = List.of("consumer", "share", "streams");

    /** Where Kafka finds the {@link DiscardingTelemetryExporter}. */
    private static final Path TEST_CLASSES = Path.of("target", "test-classes").toAbsolutePath();

    private final Path data;
    private final int port = Ports.free();
    private final int saslPort = Ports.free();
    private final List<Runnable> stops = new ArrayList<>();

    ComparedBroker(Path data) {
        this.data = data;
    }

    void launchKlamm() {
        Map<String, String> settings = commonSettings();
        settings.put("zookeeper.embedded.port", Integer.toString(Ports.free()));
        settings.put("dashboard.port", "0");
        BrokerProcess broker = BrokerProcess.launch(settings);
        stops.add(broker::close);
        broker.awaitBanner();
    }

    void launchKafka(KafkaRelease release) throws IOException {
        Files.createDirectories(data);
        Map<String, String> settings = commonSettings();
        Path file = data.resolve("server.properties");
        int otherPort = Ports.free();
        if (release.equals(KafkaRelease.V3_9)) {
            settings.put("zookeeper.connect", "127.0.0.1:" + otherPort);
            settings.put("zookeeper.connection.timeout.ms", Long.toString(TIMEOUT.toMillis()));
            write(file, settings);
            Path zooKeeper = write(
                    data.resolve("zookeeper.properties"),
                    Map.of(
                            "dataDir",
                            data.resolve("zookeeper").toString(),
                            "clientPort",
                            Integer.toString(otherPort),
                            "clientPortAddress",
                            "127.0.0.1",
                            "admin.enableServer",
                            "false"));
            start(release, "org.apache.zookeeper.server.ZooKeeperServerMain", zooKeeper.toString());
        } else {
            settings.put("process.roles", "broker,controller");
            settings.put("controller.listener.names", "CONTROLLER");
            settings.put("controller.quorum.voters", "1@127.0.0.1:" + otherPort);
            settings.put("advertised.listeners", settings.get("listeners"));
            settings.merge("listeners", ",CONTROLLER://127.0.0.1:" + otherPort, String::concat);
            settings.put("authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer");
            settings.put(
                    "listener.security.protocol.map",
                    "PLAINTEXT:PLAINTEXT,SASL_PLAINTEXT:SASL_PLAINTEXT,CONTROLLER:PLAINTEXT");
            settings.put("metric.reporters", DiscardingTelemetryExporter.class.getName());
            write(file, settings);
            ChildProcess format = start(
                    release,
                    "kafka.tools.StorageTool",
                    "format",
                    "--cluster-id=" + Uuid.randomUuid(),
                    "--config=" + file);
            await().atMost(TIMEOUT).until(() -> !format.isAlive());
        }
        start(release, "kafka.Kafka", file.toString());
    }

    void awaitListening() {
        await("a broker in " + data)
                .atMost(TIMEOUT)
                .ignoreException(UncheckedIOException.class)
                .untilAsserted(() -> new WireClient(port).close());
    }

    Path data() {
        return data;
    }

    /** The plaintext listener, whose clients are super users. */
    int port() {
        return port;
    }

    int saslPort() {
        return saslPort;
    }

    @Override
    public void close() {
        stops.forEach(Runnable::run);
    }

    private Map<String, String> commonSettings() {
        Map<String, String> settings = new TreeMap<>();
        settings.put("broker.id", "1");
        settings.put("listeners", "PLAINTEXT://127.0.0.1:" + port + ",SASL_PLAINTEXT://127.0.0.1:" + saslPort);
        settings.put("sasl.enabled.mechanisms", "PLAIN");
        settings.put(
                "listener.name.sasl_plaintext.plain.sasl.jaas.config",
                "org.apache.kafka.common.security.plain.PlainLoginModule required user_guest=\"secret\";");
        settings.put("connection.failed.authentication.delay.ms", "0");
        settings.put("authorizer.class.name", "kafka.security.authorizer.AclAuthorizer");
        settings.put("super.users", "User:ANONYMOUS");
        settings.put("log.dirs", data.resolve("one") + "," + data.resolve("two"));
        settings.put("log.retention.ms", "-1");
        settings.put("log.index.size.max.bytes", "4096");
        settings.put("log.cleaner.dedupe.buffer.size", "2097152");
        settings.put("offsets.topic.num.partitions", "1");
        settings.put("offsets.topic.replication.factor", "1");
        settings.put("transaction.state.log.num.partitions", "1");
        settings.put("transaction.state.log.replication.factor", "1");
        settings.put("transaction.state.log.min.isr", "1");
        settings.put("group.initial.rebalance.delay.ms", "0");
        settings.put("group.streams.initial.rebalance.delay.ms", "0");
        for (String protocol : PROTOCOLS) {
            settings.put("group." + protocol + ".assignment.interval.ms", "0");
            // Otherwise a new assignment would arrive with an unpredictable later heartbeat.
            settings.put("group." + protocol + ".assignor.offload.enable", "false");
        }
        settings.put("share.coordinator.state.topic.num.partitions", "1");
        settings.put("share.coordinator.state.topic.replication.factor", "1");
        settings.put("share.coordinator.state.topic.min.isr", "1");
        settings.put("group.share.min.record.lock.duration.ms", "1000");
        return settings;
    }

    private ChildProcess start(KafkaRelease release, String mainClass, String... arguments) {
        List<String> command = new ArrayList<>(release.command(SMALL_JVM, mainClass, arguments));
        int classPath = command.indexOf("-cp") + 1;
        command.set(classPath, command.get(classPath) + File.pathSeparator + TEST_CLASSES);
        var process = new ChildProcess(command, data.resolve(mainClass + ".log"));
        stops.add(process::kill);
        process.start();
        return process;
    }

    private static Path write(Path file, Map<String, String> settings) throws IOException {
        return Files.write(
                file, settings.entrySet().stream().map(Object::toString).toList());
    }
}
