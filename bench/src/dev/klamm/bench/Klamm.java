package dev.klamm.bench;

import static java.util.stream.Collectors.joining;

import dev.klamm.testing.Ports;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Klamm as plain {@code java -jar} with its defaults, so with ZooKeeper embedded. */
public record Klamm(List<String> jvmFlags, List<String> overrides) implements Product {
    public static final String JAR = "target/klamm.jar";

    static final String NAME = "Klamm";

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public Cluster prepare(Path directory, int brokers) {
        List<Integer> zooKeeperPorts = Ports.free(brokers);
        String zooKeeper = brokers == 1 ? "zookeeper.embedded.port=" + zooKeeperPorts.get(0) : ensemble(zooKeeperPorts);
        List<Cluster.Broker> members = new ArrayList<>();
        for (int id = 0; id < brokers; id++) {
            int port = Ports.free();
            members.add(broker(
                    directory,
                    id,
                    port,
                    List.of(
                            "listeners=PLAINTEXT://127.0.0.1:" + port,
                            "dashboard.port=0",
                            PROMPT_DELETION,
                            zooKeeper)));
        }
        return new Cluster(directory, members, List.of(), zooKeeperPorts);
    }

    /** The setting that lets each broker run a member of ZooKeeper, with these client ports. */
    public static String ensemble(List<Integer> clientPorts) {
        return IntStream.range(0, clientPorts.size())
                .mapToObj(id -> "%d@127.0.0.1:%d:%d:%d".formatted(id, clientPorts.get(id), Ports.free(), Ports.free()))
                .collect(joining(",", "zookeeper.embedded.servers=", ""));
    }

    /** A broker whose log directory lies in a folder of its own, with its ZooKeeper's data beside it. */
    public Cluster.Broker broker(Path directory, int id, int clientPort, List<String> settings) {
        Path data = directory.resolve("data/broker-" + id + "/logs");
        List<String> command = new ArrayList<>(List.of(ServerProcess.JAVA));
        command.addAll(jvmFlags);
        command.addAll(List.of("-jar", JAR));
        Stream.of(List.of("broker.id=" + id, "log.dirs=" + data), settings, overrides)
                .flatMap(List::stream)
                .forEach(setting -> command.addAll(List.of("--override", setting)));
        return new Cluster.Broker(
                clientPort, data, new ServerProcess(command, directory.resolve("broker-" + id + ".log")));
    }
}
