package dev.klamm.cli.tool;

import static dev.klamm.ops.plan.KafkaClusterAdmin.await;
import static java.util.Comparator.comparing;

import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.TreeMap;
import org.apache.kafka.clients.admin.LogDirDescription;
import org.apache.kafka.clients.admin.ReplicaInfo;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "log-dirs", description = "Show the brokers' log directories and how full they are.")
final class LogDirsCommand implements Runnable {
    record Directory(
            int broker,
            String path,
            int replicas,
            long bytes,
            @Nullable Long freeBytes,
            @Nullable Long diskBytes,
            boolean cordoned,
            @Nullable String error) {}

    /** {@code incoming} marks a future replica: a copy in another log directory that will replace the current one. */
    record Replica(String topic, int partition, int broker, String path, long bytes, long lag, boolean incoming) {}

    @Option(names = "--broker", paramLabel = "ID", description = "Default: all that are up.")
    @Nullable
    Integer broker;

    @Option(names = "--replicas", description = "List each replica instead.")
    boolean eachReplica;

    private final CommandSession session;

    LogDirsCommand(CommandSession session) {
        this.session = session;
    }

    @Override
    public void run() {
        List<Integer> brokers = broker == null
                ? AdminLookups.brokers(session.admin())
                : List.of(AdminLookups.broker(session.admin(), broker));
        List<Directory> directories = new ArrayList<>();
        List<Replica> replicas = new ArrayList<>();
        new TreeMap<>(await(session.admin().describeLogDirs(brokers).allDescriptions()))
                .forEach((id, byPath) -> new TreeMap<>(byPath).forEach((path, directory) -> {
                    directories.add(summary(id, path, directory));
                    directory
                            .replicaInfos()
                            .forEach((partition, info) -> replicas.add(new Replica(
                                    partition.topic(),
                                    partition.partition(),
                                    id,
                                    path,
                                    info.size(),
                                    info.offsetLag(),
                                    info.isFuture())));
                }));
        replicas.sort(comparing(Replica::topic).thenComparingInt(Replica::partition));
        session.print(eachReplica ? replicas : directories, "There are no replicas, or none that you may see.");
    }

    private static Directory summary(int broker, String path, LogDirDescription directory) {
        return new Directory(
                broker,
                path,
                directory.replicaInfos().size(),
                directory.replicaInfos().values().stream()
                        .mapToLong(ReplicaInfo::size)
                        .sum(),
                orNull(directory.usableBytes()),
                orNull(directory.totalBytes()),
                directory.isCordoned(),
                directory.error() == null ? null : directory.error().getMessage());
    }

    private static @Nullable Long orNull(OptionalLong value) {
        return value.isPresent() ? value.getAsLong() : null;
    }
}
