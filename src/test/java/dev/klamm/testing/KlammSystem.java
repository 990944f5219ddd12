package dev.klamm.testing;

import static java.util.stream.Collectors.joining;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Klamm as plain {@code java -jar}, with ZooKeeper embedded. */
public record KlammSystem(Path jar, List<String> launcher, List<String> jvmFlags, List<String> overrides)
        implements BrokerSystem {
    public static final String JAR = "target/klamm.jar";

    public static final String NAME = "Klamm";

    /** Gives Klamm the same durability as Kafka, for a fair comparison. */
    public static final String NO_FLUSH = "log.flush.unreplicated.writes=false";

    public KlammSystem(List<String> jvmFlags, List<String> overrides) {
        this(Path.of(JAR), javaWith(Path.of(JAR), jvmFlags), jvmFlags, overrides);
    }

    public static KlammSystem of(Path jar, List<String> jvmFlags, List<String> overrides) {
        return new KlammSystem(jar, javaWith(jar, jvmFlags), jvmFlags, overrides);
    }

    /** The same broker, started by {@code bin/klamm}. This method first builds the script's class archive. */
    public KlammSystem throughItsScript(Path directory) {
        List<String> script = List.of(
                "env",
                "JAVA_HOME=" + System.getProperty("java.home"),
                "XDG_CACHE_HOME=" + directory.resolve("cache"),
                "JAVA_OPTS=" + String.join(" ", jvmFlags),
                "KLAMM_JAR=" + jar,
                "bin/klamm");
        new ChildProcess(
                        Stream.concat(script.stream(), Stream.of("--prepare")).toList(),
                        directory.resolve("prepare.log"))
                .runToEnd();
        return new KlammSystem(jar, script, jvmFlags, overrides);
    }

    @Override
    public String name() {
        return jar.equals(Path.of(JAR)) ? NAME : jar.getFileName().toString();
    }

    @Override
    public KlammSystem flushing() {
        return new KlammSystem(
                jar,
                launcher,
                jvmFlags,
                overrides.stream().filter(setting -> !setting.equals(NO_FLUSH)).toList());
    }

    @Override
    public ProcessCluster prepare(Path directory, int brokers) {
        return prepare(directory, brokers, UnaryOperator.identity());
    }

    @Override
    public ProcessCluster prepare(Path directory, TlsTestListener tls) {
        return prepare(directory, 1, tls::addTo);
    }

    private ProcessCluster prepare(Path directory, int brokers, UnaryOperator<List<String>> amend) {
        List<Integer> zooKeeperPorts = Ports.free(brokers);
        String zooKeeper = brokers == 1 ? "zookeeper.embedded.port=" + zooKeeperPorts.get(0) : ensemble(zooKeeperPorts);
        List<ProcessCluster.Node> members = new ArrayList<>();
        for (int id = 0; id < brokers; id++) {
            int port = Ports.free();
            members.add(broker(
                    directory,
                    id,
                    port,
                    amend.apply(List.of(
                            "listeners=PLAINTEXT://127.0.0.1:" + port,
                            "dashboard.port=0",
                            PROMPT_DELETION,
                            zooKeeper))));
        }
        return new ProcessCluster(directory, members, List.of(), zooKeeperPorts);
    }

    private static List<String> javaWith(Path jar, List<String> jvmFlags) {
        return Stream.of(List.of(ChildProcess.JAVA), jvmFlags, List.of("-jar", jar.toString()))
                .flatMap(List::stream)
                .toList();
    }

    /** The setting that lets each broker run a member of ZooKeeper, with these client ports. */
    public static String ensemble(List<Integer> clientPorts) {
        return IntStream.range(0, clientPorts.size())
                .mapToObj(id -> "%d@127.0.0.1:%d:%d:%d".formatted(id, clientPorts.get(id), Ports.free(), Ports.free()))
                .collect(joining(",", "zookeeper.embedded.servers=", ""));
    }

    /** A broker with a data folder of its own, which holds its log directory and its ZooKeeper's data. */
    public ProcessCluster.Node broker(Path directory, int id, int clientPort, List<String> settings) {
        Path data = directory.resolve("data/broker-" + id + "/logs");
        List<String> command = new ArrayList<>(launcher);
        Stream.of(List.of("broker.id=" + id, "log.dirs=" + data), settings, overrides)
                .flatMap(List::stream)
                .forEach(setting -> command.addAll(List.of("--override", setting)));
        return new ProcessCluster.Node(
                clientPort, data, new ChildProcess(command, directory.resolve("broker-" + id + ".log")));
    }
}
