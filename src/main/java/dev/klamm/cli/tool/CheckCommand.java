package dev.klamm.cli.tool;

import dev.klamm.admin.StoredBrokerSettings;
import dev.klamm.broker.registration.MetadataCounter;
import dev.klamm.cli.tool.CommandFailure.Kind;
import dev.klamm.config.BrokerConfig;
import dev.klamm.config.StartupException;
import dev.klamm.config.load.ConfigLoader;
import dev.klamm.log.dir.LogDirIdentity;
import dev.klamm.log.dir.LogManager;
import dev.klamm.log.dir.MetadataCounterFiles;
import dev.klamm.metrics.Metrics;
import dev.klamm.migration.LogDirChecks;
import dev.klamm.migration.LogDirOwnership;
import dev.klamm.migration.MigrationChecks;
import dev.klamm.security.Authentication;
import dev.klamm.zookeeper.ClusterBootstrap;
import dev.klamm.zookeeper.ClusterReader;
import dev.klamm.zookeeper.znode.ZnodePaths;
import io.vertx.core.Vertx;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "check",
        description = {
            "Tell whether Klamm can replace a Kafka broker.",
            "Run it on the broker's machine, as its user. It changes nothing, and Kafka may be running."
        })
final class CheckCommand implements Callable<Integer> {
    record Obstacle(String problem, String mend) {}

    record Verdict(boolean replaceable, List<Obstacle> obstacles, List<String> notes) {}

    private final CommandSession session;
    private final Set<Obstacle> obstacles = new LinkedHashSet<>();
    private final List<String> notes = new ArrayList<>();

    @Mixin
    BrokerFileOptions file = new BrokerFileOptions();

    CheckCommand(CommandSession session) {
        this.session = session;
    }

    @Override
    public Integer call() throws InterruptedException {
        ConfigLoader.Validation validation = file.review();
        validation.refusals().forEach(this::add);
        if (validation.config().isPresent()) {
            inspect(validation.config().get());
        } else {
            notes.add("The disks and ZooKeeper are checked once the settings are in order.");
        }
        print(new Verdict(obstacles.isEmpty(), List.copyOf(obstacles), notes));
        return obstacles.isEmpty() ? 0 : Kind.FAILED.exitCode;
    }

    private void inspect(BrokerConfig config) throws InterruptedException {
        config.notice().ifPresent(notes::add);
        config.logDirs().forEach(this::inspectAccess);
        Optional<LogDirIdentity> dirIdentity = Optional.empty();
        try {
            dirIdentity = Optional.of(LogManager.inspect(config));
        } catch (StartupException refusal) {
            add(refusal);
        }
        if (config.embedsZooKeeper() && !obstacles.isEmpty()) {
            return;
        }
        LogDirChecks directories = LogDirChecks.of(config);
        try (var zooKeeper = BlockingZooKeeper.to(config, session.connection.timeout)) {
            inspectLogins(config, zooKeeper.vertx());
            zooKeeper
                    .ask(client -> MigrationChecks.in(client, config, directories))
                    .forEach(this::add);
            dirIdentity.ifPresent(
                    found -> inspectMembership(new LogDirOwnership(config, found), directories, zooKeeper));
        }
    }

    private void inspectLogins(BrokerConfig config, Vertx vertx) {
        try {
            var unused = new Authentication(vertx, config, new Metrics());
        } catch (StartupException refusal) {
            add(refusal);
        }
    }

    private void inspectAccess(Path directory) {
        if (!Files.exists(directory)) {
            notes.add(directory + " does not exist here.");
        } else if (!Files.isDirectory(directory) || !Files.isReadable(directory) || !Files.isWritable(directory)) {
            obstacles.add(new Obstacle(
                    directory + " is not a directory that this user may read and write.",
                    "Run Klamm, and this check, as the user that runs Kafka."));
        }
    }

    private void inspectMembership(LogDirOwnership ownership, LogDirChecks directories, BlockingZooKeeper zooKeeper) {
        try {
            Optional<String> clusterId = zooKeeper.ask(ClusterBootstrap::clusterId);
            ownership.requireSameCluster(clusterId);
            if (clusterId.isEmpty()) {
                notes.add("ZooKeeper holds no cluster there. Klamm would create a new one.");
            } else if (ownership.brokerId().isEmpty()) {
                obstacles.add(new Obstacle(
                        "Neither broker.id nor a log directory says which broker this is. Klamm would join as a new one.",
                        "Point log.dirs at the directories that Kafka uses."));
            }
            ownership.brokerId().ifPresent(id -> {
                inspectCounter(id, ownership.config(), zooKeeper);
                inspectReplicas(id, ownership.logs(), directories, zooKeeper);
                noteIgnoredSettings(id, zooKeeper);
                noteLoneReplicas(id, zooKeeper);
            });
        } catch (StartupException refusal) {
            add(refusal);
        }
    }

    private void inspectCounter(int id, BrokerConfig config, BlockingZooKeeper zooKeeper) {
        MetadataCounterFiles.Bounds onDisk = MetadataCounterFiles.read(config.logDirs());
        MetadataCounter.refusal(id, onDisk, zooKeeper.ask(client -> client.get(ZnodePaths.counter(id))))
                .ifPresent(this::add);
    }

    private void inspectReplicas(int id, LogDirIdentity logs, LogDirChecks directories, BlockingZooKeeper zooKeeper) {
        if (!zooKeeper.ask(client -> new ClusterReader(client).hasReplicasOn(id))) {
            return;
        }
        directories.missingReplicas(id).forEach(this::add);
        if (!logs.hasLogs()
                && directories.missing().isEmpty()
                && directories.ambiguous().isEmpty()) {
            obstacles.add(new Obstacle(
                    "Broker " + id + " holds replicas, but its log directories hold no partition.",
                    "Mount its disks, or point log.dirs at the directories that Kafka uses."));
        }
    }

    private void noteIgnoredSettings(int id, BlockingZooKeeper zooKeeper) {
        List<String> keys =
                zooKeeper.ask(client -> StoredBrokerSettings.read(client, id)).keysWithoutEffect();
        if (!keys.isEmpty()) {
            notes.add("These settings were changed live, and Klamm ignores their stored values: "
                    + String.join(", ", keys) + ". Put those that matter into the file.");
        }
    }

    private void noteLoneReplicas(int id, BlockingZooKeeper zooKeeper) {
        List<String> alone = zooKeeper.ask(client -> new ClusterReader(client).isrsWith(id)).entrySet().stream()
                .filter(partition -> partition.getValue().size() == 1)
                .map(partition -> partition.getKey().toString())
                .sorted()
                .toList();
        if (!alone.isEmpty()) {
            notes.add("Partitions with no other replica in sync are offline while this broker is stopped: "
                    + alone.get(0) + (alone.size() > 1 ? " and " + (alone.size() - 1) + " more." : "."));
        }
    }

    private void add(StartupException refusal) {
        obstacles.add(new Obstacle(refusal.problem(), refusal.fix()));
    }

    private void print(Verdict verdict) {
        if (session.json) {
            session.print(verdict);
            return;
        }
        List<String> lines = new ArrayList<>();
        lines.add(verdict.replaceable() ? "Klamm can replace this broker." : "Klamm cannot replace this broker yet.");
        verdict.obstacles().forEach(each -> lines.addAll(List.of("", "- " + each.problem(), "  " + each.mend())));
        verdict.notes().forEach(note -> lines.addAll(List.of("", "Note: " + note)));
        lines.forEach(line -> session.write(Terminal.escape(line) + "\n"));
    }
}
