package dev.klamm.cli.tool;

import dev.klamm.cli.tool.CommandFailure.Kind;
import dev.klamm.config.BrokerConfig;
import dev.klamm.config.StartupException;
import dev.klamm.config.load.ConfigLoader;
import dev.klamm.migration.Finalization;
import dev.klamm.migration.MigrationChecks;
import dev.klamm.zookeeper.ClusterBootstrap;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "finalize", description = "End a migration from Kafka, and give up the way back.")
final class FinalizeCommand implements Callable<Integer> {
    private static final List<String> CONSEQUENCES = List.of(
            "  - Consumers may use group.protocol=consumer.",
            "  - Transactions use version 2, with an epoch of their own each.",
            "  - Topics may use remote storage.",
            "  - ACLs may name address ranges. Stored ones that deny a range take effect; see: klamm acls list",
            "  - Kafka cannot read what these store, and no Kafka broker will start in this cluster again.",
            "Four defaults change at once, where you have not set them:",
            "  - min.insync.replicas is 2 for topics with three or more replicas, existing ones too.",
            "  - default.replication.factor is 3 for new topics, or as many as there are brokers.",
            "  - log.flush.unreplicated.writes is true: a write that no second replica holds is flushed before its ack.",
            "  - message.timestamp.after.max.ms is one hour: records that are dated further ahead are refused.");

    record Outcome(String clusterId, boolean finalized, List<Integer> brokers) {}

    private final CommandSession session;

    @Mixin
    BrokerFileOptions file = new BrokerFileOptions();

    @Mixin
    ConfirmationOptions confirmation = new ConfirmationOptions();

    FinalizeCommand(CommandSession session) {
        this.session = session;
    }

    @Override
    public Integer call() throws InterruptedException {
        try (var zooKeeper = BlockingZooKeeper.to(config(), session.connection.timeout)) {
            String clusterId = zooKeeper
                    .ask(ClusterBootstrap::clusterId)
                    .orElseThrow(() -> new CommandFailure(
                            Kind.NOT_FOUND, "That ZooKeeper holds no cluster.", "Check zookeeper.connect."));
            Finalization found = zooKeeper.ask(Finalization::survey);
            if (found.done()) {
                session.done(
                        "Cluster " + clusterId + " is already finalized.", new Outcome(clusterId, true, found.klamm()));
                return 0;
            }
            requireOnlyKlamm(found);
            requireNoObstacle(zooKeeper);
            session.note(
                    "Every broker of cluster " + clusterId + " runs Klamm: " + found.klamm() + ". Once finalized:");
            CONSEQUENCES.forEach(session::note);
            if (!confirmation.isGiven(session, "Give up the way back to Kafka?")) {
                session.done("Nothing has changed.", new Outcome(clusterId, false, found.klamm()));
                return 0;
            }
            // Check again: the prompt may have been open for a long time.
            requireOnlyKlamm(zooKeeper.ask(Finalization::survey));
            requireNoObstacle(zooKeeper);
            zooKeeper.ask(client -> Finalization.store(client).mapEmpty());
            session.done("Cluster " + clusterId + " is finalized.", new Outcome(clusterId, true, found.klamm()));
            return 0;
        }
    }

    private BrokerConfig config() {
        ConfigLoader.Validation validation = file.review();
        return validation.config().orElseThrow(() -> {
            StartupException last =
                    validation.refusals().get(validation.refusals().size() - 1);
            return new CommandFailure(Kind.USAGE, last.problem(), last.fix());
        });
    }

    private static void requireNoObstacle(BlockingZooKeeper zooKeeper) {
        zooKeeper.ask(MigrationChecks::toFinalizing).ifPresent(obstacle -> {
            throw new CommandFailure(Kind.FAILED, obstacle.problem() + " Nothing has changed.", obstacle.fix());
        });
    }

    private static void requireOnlyKlamm(Finalization found) {
        if (!found.kafka().isEmpty()) {
            throw new CommandFailure(
                    Kind.FAILED,
                    "These brokers still run Kafka: " + found.kafka() + ". Nothing has changed.",
                    "Replace them first. See: klamm check --help");
        }
        if (!found.down().isEmpty() || found.klamm().isEmpty()) {
            throw new CommandFailure(
                    Kind.FAILED,
                    (found.down().isEmpty()
                                    ? "No broker is up"
                                    : "These brokers hold replicas and are down: " + found.down())
                            + ". Nothing has changed.",
                    "Start them as Klamm, or move their replicas to other brokers.");
        }
    }
}
