package dev.klamm.bench;

import static java.util.stream.Collectors.joining;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Klamm as plain {@code java -jar} with its defaults, so with ZooKeeper embedded. */
record Klamm(List<String> jvmFlags, List<String> overrides) implements Product {
    static final String NAME = "Klamm";

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public Cluster prepare(Path directory, int brokers) {
        List<Integer> zooKeeperPorts =
                Stream.generate(Machine::freePort).limit(brokers).toList();
        String ensemble = IntStream.range(0, brokers)
                .mapToObj(id -> "%d@127.0.0.1:%d:%d:%d"
                        .formatted(id, zooKeeperPorts.get(id), Machine.freePort(), Machine.freePort()))
                .collect(joining(","));
        List<Cluster.Broker> members = new ArrayList<>();
        for (int id = 0; id < brokers; id++) {
            int port = Machine.freePort();
            Path data = directory.resolve("data/broker-" + id);
            List<String> settings = new ArrayList<>(List.of(
                    "broker.id=" + id,
                    "log.dirs=" + data,
                    "listeners=PLAINTEXT://127.0.0.1:" + port,
                    "dashboard.port=0",
                    PROMPT_DELETION,
                    brokers == 1
                            ? "zookeeper.embedded.port=" + zooKeeperPorts.get(0)
                            : "zookeeper.embedded.servers=" + ensemble));
            settings.addAll(overrides);
            ServerProcess process = new ServerProcess(command(settings), directory.resolve("broker-" + id + ".log"));
            members.add(new Cluster.Broker(port, data, process));
        }
        return new Cluster(directory, members, List.of(), zooKeeperPorts);
    }

    private List<String> command(List<String> settings) {
        List<String> command = new ArrayList<>(List.of(ServerProcess.JAVA));
        command.addAll(jvmFlags);
        command.addAll(List.of("-jar", "target/klamm.jar"));
        settings.forEach(setting -> command.addAll(List.of("--override", setting)));
        return command;
    }
}
