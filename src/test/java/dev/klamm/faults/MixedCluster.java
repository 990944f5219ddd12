package dev.klamm.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.testing.BrokerProcess;
import dev.klamm.testing.ChildProcess;
import dev.klamm.testing.KafkaRelease;
import dev.klamm.testing.Ports;
import dev.klamm.testing.ProcessCluster;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.KeeperException;

/** Three brokers on Kafka's own ZooKeeper, each of which runs Kafka or Klamm on one file and one directory. */
final class MixedCluster implements AutoCloseable {
    enum Software {
        KAFKA,
        KLAMM
    }

    static final List<Integer> IDS = List.of(0, 1, 2);

    private static final List<String> JVM_FLAGS = KafkaRelease.cheapStartWith(
            "-Xmx256m",
            "-Dorg.slf4j.simpleLogger.showDateTime=true",
            "-Dorg.slf4j.simpleLogger.dateTimeFormat=HH:mm:ss.SSS");

    private static final List<String> SETTINGS = List.of(
            "inter.broker.protocol.version=3.9",
            "zookeeper.session.timeout.ms=6000",
            "zookeeper.connection.timeout.ms=60000",
            "controlled.shutdown.retry.backoff.ms=200",
            "auto.create.topics.enable=false",
            "auto.leader.rebalance.enable=false",
            "min.insync.replicas=2",
            "replica.lag.time.max.ms=6000",
            "replica.fetch.backoff.ms=200",
            "replica.fetch.max.bytes=16384",
            "offsets.topic.num.partitions=3",
            "transaction.state.log.num.partitions=3",
            "group.initial.rebalance.delay.ms=0",
            "log.cleaner.backoff.ms=500",
            "log.cleaner.dedupe.buffer.size=2097152",
            "log.index.size.max.bytes=65536",
            "dashboard.port=0");

    private final Path directory;
    private final ProcessCluster cluster;
    private final ChildProcess zooKeeperServer;
    private CuratorFramework zooKeeper;

    /** @param listeners gives the settings that make a broker serve plain clients at a port */
    MixedCluster(Path directory, IntFunction<List<String>> listeners) throws IOException {
        this.directory = directory;
        int zooKeeperPort = Ports.free();
        zooKeeperServer = zooKeeperServer(zooKeeperPort);
        List<ProcessCluster.Node> brokers = new ArrayList<>();
        for (int id : IDS) {
            int port = Ports.free();
            Path data = directory.resolve("data/broker-" + id);
            List<String> own =
                    List.of("broker.id=" + id, "log.dirs=" + data, "zookeeper.connect=127.0.0.1:" + zooKeeperPort);
            Files.write(properties(id), joined(own, listeners.apply(port), SETTINGS));
            List<String> command = List.of(ChildProcess.JAVA, "@" + javaArguments(id));
            brokers.add(new ProcessCluster.Node(
                    port, data, new ChildProcess(command, directory.resolve("broker-" + id + ".log"))));
        }
        cluster = new ProcessCluster(directory, brokers, List.of(zooKeeperServer), List.of(zooKeeperPort));
    }

    ProcessCluster cluster() {
        return cluster;
    }

    Path properties(int id) {
        return directory.resolve("server-" + id + ".properties");
    }

    Path data(int id) {
        return cluster.brokers().get(id).data();
    }

    ChildProcess broker(int id) {
        return cluster.brokers().get(id).process();
    }

    /** Starts ZooKeeper and these brokers. */
    void launchKafka(List<Integer> ids) throws IOException {
        zooKeeperServer.start();
        for (int id : ids) {
            launch(id, Software.KAFKA);
        }
        zooKeeper = cluster.connectToZooKeeper();
    }

    /** Runs one of Klamm's commands on a broker's file, and gives its output if it ends with this status. */
    String klamm(int status, String command, int id, String... options) {
        List<String> words = joined(List.of(command), List.of(properties(id).toString()), List.of(options));
        try (var process = BrokerProcess.launch(directory, Map.of(), words)) {
            assertThat(process.awaitExit()).as(process.output()).isEqualTo(status);
            return process.output();
        }
    }

    /** What the dashboard of a Klamm broker says that each broker runs. */
    List<String> softwareShownBy(int id, String login) throws IOException {
        String address = Files.readString(broker(id).log()).replaceFirst("(?s).*\n  dashboard +(\\S+).*", "$1");
        URLConnection request = URI.create(address + "/api/v1/brokers").toURL().openConnection();
        request.setRequestProperty(
                "Authorization", "Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8)));
        try (InputStream response = request.getInputStream()) {
            return new JsonObject(new String(response.readAllBytes(), UTF_8))
                    .getJsonArray("items").stream()
                            .map(item -> ((JsonObject) item).getString("software"))
                            .toList();
        }
    }

    /** Starts a broker that was stopped or killed. */
    void start(int id, Software software) throws IOException {
        if (software == Software.KAFKA) {
            await("the session of broker " + id + " to end", () -> !exists("/brokers/ids/" + id));
        }
        launch(id, software);
    }

    /** Holds an election in which the other brokers are frozen. */
    void makeController(int id) throws Exception {
        await("a controller", () -> controller() >= 0);
        if (controller() == id) {
            return;
        }
        List<ChildProcess> rivals = IDS.stream()
                .filter(other -> other != id)
                .map(this::broker)
                .filter(ChildProcess::isAlive)
                .toList();
        rivals.forEach(ChildProcess::freeze);
        await("broker " + id + " to be the controller", () -> {
            int holder = controller();
            if (holder >= 0 && holder != id) {
                zooKeeper.delete().quietly().forPath("/controller");
            }
            return holder == id;
        });
        rivals.forEach(ChildProcess::thaw);
    }

    int controller() throws Exception {
        try {
            return json("/controller").getInteger("brokerid");
        } catch (KeeperException.NoNodeException vacant) {
            return -1;
        }
    }

    Software registeredAs(int id) throws Exception {
        try {
            return json("/brokers/ids/" + id).containsKey("klamm") ? Software.KLAMM : Software.KAFKA;
        } catch (KeeperException.NoNodeException absent) {
            throw new IOException(absent);
        }
    }

    boolean exists(String path) throws Exception {
        return zooKeeper.checkExists().forPath(path) != null;
    }

    void await(String what, Callable<Boolean> condition) {
        cluster.await(what, Duration.ofMillis(50), condition);
    }

    @Override
    public void close() {
        if (zooKeeper != null) {
            zooKeeper.close();
        }
        cluster.kill();
    }

    private void launch(int id, Software software) throws IOException {
        List<String> program = software == Software.KLAMM
                ? BrokerProcess.program()
                : KafkaRelease.V3_9.command(List.of(), "kafka.Kafka").stream()
                        .skip(1)
                        .toList();
        List<String> arguments =
                joined(JVM_FLAGS, program, List.of(properties(id).toString()));
        Files.write(
                javaArguments(id),
                arguments.stream().map(word -> '"' + word + '"').toList());
        broker(id).start();
    }

    private JsonObject json(String path) throws Exception {
        return new JsonObject(new String(zooKeeper.getData().forPath(path), UTF_8));
    }

    private Path javaArguments(int id) {
        return directory.resolve("java-" + id + ".args");
    }

    private ChildProcess zooKeeperServer(int port) throws IOException {
        Path config = ZooKeeperConfigFile.write(directory, port);
        return new ChildProcess(
                KafkaRelease.V3_9.command(
                        JVM_FLAGS, "org.apache.zookeeper.server.ZooKeeperServerMain", config.toString()),
                directory.resolve("zookeeper.log"));
    }

    private static List<String> joined(List<String> first, List<String> second, List<String> third) {
        return Stream.of(first, second, third).flatMap(List::stream).toList();
    }
}
