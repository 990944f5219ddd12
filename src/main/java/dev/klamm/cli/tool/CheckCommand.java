package dev.klamm.cli.tool;

import dev.klamm.admin.StoredBrokerSettings;
import dev.klamm.broker.OfflineZooKeeperCheck;
import dev.klamm.broker.registration.MetadataCounter;
import dev.klamm.cli.tool.CommandFailure.Kind;
import dev.klamm.config.BrokerConfig;
import dev.klamm.config.ListenerSettings;
import dev.klamm.config.Settings;
import dev.klamm.config.StartupException;
import dev.klamm.config.load.ConfigLoader;
import dev.klamm.log.dir.LogDirIdentity;
import dev.klamm.log.dir.LogManager;
import dev.klamm.log.dir.MetadataCounterFiles;
import dev.klamm.metrics.Metrics;
import dev.klamm.migration.BrokerPort;
import dev.klamm.migration.LogDirChecks;
import dev.klamm.migration.LogDirOwnership;
import dev.klamm.migration.MigrationChecks;
import dev.klamm.migration.PortChecks;
import dev.klamm.restore.RestoreOrder;
import dev.klamm.security.Authentication;
import dev.klamm.zookeeper.ClusterBootstrap;
import dev.klamm.zookeeper.ClusterReader;
import dev.klamm.zookeeper.auth.ClientLogin;
import dev.klamm.zookeeper.auth.ZooKeeperSecurity;
import dev.klamm.zookeeper.znode.ZnodePaths;
import io.vertx.core.Vertx;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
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
            "Tell whether a broker can start with a file, or Klamm can replace a Kafka broker.",
            "Run it on the broker's machine, as its user. It changes nothing, and the broker may be running."
        })
final class CheckCommand implements Callable<Integer> {
    private static final Duration ENSEMBLE_TIMEOUT = Duration.ofSeconds(3);

    record Obstacle(String problem, String mend) {}

    record Verdict(boolean replaceable, List<Obstacle> obstacles, List<String> notes) {}

    private final CommandSession session;
    private final Set<Obstacle> obstacles = new LinkedHashSet<>();
    private final List<String> notes = new ArrayList<>();

    /** Assumed of any file that names an external ZooKeeper, until that shows the cluster to be Klamm's own. */
    private boolean replacesKafka;

    @Mixin
    BrokerFileOptions file = new BrokerFileOptions();

    CheckCommand(CommandSession session) {
        this.session = session;
    }

    @Override
    public Integer call() throws InterruptedException {
        ConfigLoader.Validation validation = file.review();
        replacesKafka = validation.namesZooKeeper();
        validation.refusals().forEach(this::add);
        if (validation.config().isPresent()) {
            inspect(validation.config().get());
        } else {
            notes.add("The disks, the ports and ZooKeeper are checked once the settings are in order.");
        }
        print(new Verdict(obstacles.isEmpty(), List.copyOf(obstacles), notes));
        return obstacles.isEmpty() ? 0 : Kind.FAILED.exitCode;
    }

    private void inspect(BrokerConfig config) throws InterruptedException {
        replacesKafka = !config.embedsZooKeeper();
        config.notice().ifPresent(notes::add);
        config.logDirs().forEach(this::inspectAccess);
        config.embeddedZooKeeperDir()
                .filter(any -> config.runsZooKeeperServer())
                .ifPresent(this::inspectAccess);
        Optional<LogDirIdentity> logs = Optional.empty();
        try {
            logs = Optional.of(LogManager.inspect(config));
        } catch (StartupException refusal) {
            add(refusal);
        }
        var zooKeeper = new OfflineZooKeeperCheck(config);
        var ports = PortChecks.of(BrokerPort.allOf(config, zooKeeper.opensClusterBus()), config.logDirs());
        ports.obstacles().forEach(this::add);
        notes.addAll(ports.notes());
        inspectLogins(config);
        logs.ifPresent(found -> attempt(() -> new LogDirOwnership(config, found).brokerId()));
        logs.ifPresent(found -> attempt(() -> zooKeeper.requireUsable(found)));
        try {
            inspectZooKeeper(zooKeeper, logs);
        } catch (StartupException refusal) {
            add(refusal);
        }
    }

    private void inspectLogins(BrokerConfig config) {
        Vertx vertx = BlockingZooKeeper.newVertx();
        try {
            var authentication = new Authentication(vertx, config, new Metrics());
            if (config.get(Settings.DASHBOARD_TLS)) {
                var unused = authentication.tls(ListenerSettings.DASHBOARD);
            }
        } catch (StartupException refusal) {
            add(refusal);
        } finally {
            vertx.close().await();
        }
    }

    private void inspectAccess(Path directory) {
        Path existing = directory;
        while (!Files.exists(existing) && existing.getParent() != null) {
            existing = existing.getParent();
        }
        if (!existing.equals(directory)) {
            notes.add(directory + " does not exist here.");
        }
        if (!Files.isDirectory(existing) || !Files.isReadable(existing) || !Files.isWritable(existing)) {
            obstacles.add(new Obstacle(
                    existing + " is not a directory that this user may read and write.",
                    "Run Klamm, and this check, as the user that owns the broker's data."));
        }
    }

    private void inspectZooKeeper(OfflineZooKeeperCheck check, Optional<LogDirIdentity> logs)
            throws InterruptedException {
        BrokerConfig config = check.config();
        Optional<String> address = check.address();
        boolean hasCluster = logs.flatMap(LogDirIdentity::clusterId).isPresent();
        if (address.isEmpty() || (config.embedsZooKeeper() && !hasCluster)) {
            noteUncompared(hasCluster);
            return;
        }
        // The members of an ensemble may well all be stopped, which is no obstacle to the start of one.
        Duration timeout = config.embedsZooKeeper() && !check.isAlone()
                ? Collections.min(List.of(session.connection.timeout, ENSEMBLE_TIMEOUT))
                : session.connection.timeout;
        ZooKeeperSecurity security = check.security();
        Optional<BlockingZooKeeper> connected = BlockingZooKeeper.ifItAnswers(config, address.get(), security, timeout);
        if (connected.isPresent()) {
            try (BlockingZooKeeper zooKeeper = connected.get()) {
                inspectCluster(config, logs, zooKeeper);
            }
        } else if (ClientLogin.isRefused(address.get(), security)) {
            obstacles.add(new Obstacle(
                    "The embedded ZooKeeper at " + address.get() + " asks for a secret that this broker lacks.",
                    ClientLogin.FIX));
        } else if (config.embedsZooKeeper()) {
            noteUncompared(hasCluster);
        } else {
            throw BlockingZooKeeper.noAnswerFrom(address.get());
        }
    }

    private void noteUncompared(boolean hasCluster) {
        if (hasCluster) {
            notes.add("The embedded ZooKeeper does not serve, so its data was not compared with the log directories.");
        }
    }

    private void inspectCluster(BrokerConfig config, Optional<LogDirIdentity> logs, BlockingZooKeeper zooKeeper) {
        Optional<String> clusterId = zooKeeper.ask(ClusterBootstrap::clusterId);
        boolean finalized =
                zooKeeper.ask(client -> client.get(ZnodePaths.FINALIZED)).isPresent();
        replacesKafka &= !finalized
                && (clusterId.isPresent() || logs.map(LogDirIdentity::hasLogs).orElse(true));
        Optional<StartupException> tooOld = zooKeeper.ask(MigrationChecks::oldZooKeeper);
        if (tooOld.isPresent()) {
            add(tooOld.get());
            notes.add("What ZooKeeper holds is checked once it is upgraded.");
            return;
        }
        LogDirChecks directories = LogDirChecks.of(config);
        zooKeeper.ask(client -> MigrationChecks.in(client, config, directories)).forEach(this::add);
        if (RestoreOrder.isPending(config)) {
            notes.add("The next start restores ZooKeeper, as klamm restore has ordered.");
            return;
        }
        logs.ifPresent(
                found -> inspectMembership(new LogDirOwnership(config, found), clusterId, directories, zooKeeper));
    }

    private void inspectMembership(
            LogDirOwnership ownership,
            Optional<String> clusterId,
            LogDirChecks directories,
            BlockingZooKeeper zooKeeper) {
        ownership.requireSameCluster(clusterId);
        if (clusterId.isEmpty()) {
            notes.add("ZooKeeper holds no cluster there. Klamm would create a new one.");
        } else if (ownership.brokerId().isEmpty()) {
            refuseTakeover(new StartupException(
                    "Neither broker.id nor a log directory says which broker this is. Klamm would join as a new one.",
                    "Point log.dirs at the directories that Kafka uses."));
        }
        ownership.brokerId().ifPresent(id -> {
            inspectCounter(id, ownership.config(), zooKeeper);
            inspectReplicas(id, ownership.logs(), directories, zooKeeper);
            noteIgnoredSettings(id, zooKeeper);
            if (replacesKafka) {
                noteLoneReplicas(id, zooKeeper);
            }
        });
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
        directories.missingReplicas(id).forEach(this::refuseTakeover);
        if (!logs.hasLogs()
                && directories.missing().isEmpty()
                && directories.ambiguous().isEmpty()) {
            refuseTakeover(new StartupException(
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

    private void attempt(Runnable check) {
        try {
            check.run();
        } catch (StartupException refusal) {
            add(refusal);
        }
    }

    /** In Klamm's own cluster, a new broker or a replaced disk is no obstacle. */
    private void refuseTakeover(StartupException refusal) {
        if (replacesKafka) {
            add(refusal);
        } else {
            notes.add(refusal.problem());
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
        String deed = replacesKafka ? "replace this broker" : "start with this file";
        lines.add(verdict.replaceable() ? "Klamm can " + deed + "." : "Klamm cannot " + deed + " yet.");
        verdict.obstacles().forEach(each -> lines.addAll(List.of("", "- " + each.problem(), "  " + each.mend())));
        verdict.notes().forEach(note -> lines.addAll(List.of("", "Note: " + note)));
        lines.forEach(line -> session.write(Terminal.escape(line) + "\n"));
    }
}
