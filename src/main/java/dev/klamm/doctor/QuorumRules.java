package dev.klamm.doctor;

import static dev.klamm.monitor.Severity.CRITICAL;
import static dev.klamm.monitor.Severity.WARNING;

import dev.klamm.json.JsonMapper;
import dev.klamm.metadata.ClusterImage;
import dev.klamm.monitor.Severity;
import dev.klamm.zookeeper.server.EnsembleStatus;
import java.util.Comparator;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Findings about ZooKeeper and the controller. */
final class QuorumRules {
    private static final String STATUS = "klamm zookeeper status";

    private QuorumRules() {}

    static void lostQuorum(ClusterFacts facts, Consumer<Finding> findings) {
        EnsembleStatus zooKeeper = facts.zooKeeper();
        if (!zooKeeper.hasQuorum()) {
            findings.accept(Finding.of(
                            CRITICAL,
                            "quorumLost",
                            zooKeeper.summary(),
                            "ZooKeeper's servers are electing a leader, or too few of them run and reach each other.")
                    .evidence(membersOf(zooKeeper))
                    .fix(
                            "An election takes seconds. Start those that are missing. If they are gone for good, follow docs/recovery.md.",
                            STATUS));
        }
    }

    static void noController(ClusterFacts facts, Consumer<Finding> findings) {
        ClusterImage image = facts.snapshot().image();
        if (image.broker(image.controllerId()) == null) {
            findings.accept(Finding.of(
                            CRITICAL,
                            "noController",
                            "The cluster has no controller, so no leader can change.",
                            "None has been elected, or the elected one does not reach the broker that was asked.")
                    .evidence(
                            image.controllerEpoch() < 0
                                    ? "No controller has called this broker since it started."
                                    : "The last controller had the epoch " + image.controllerEpoch() + ".")
                    .fix(
                            "An election takes seconds. If this lasts, check ZooKeeper, and the controller's log.",
                            STATUS));
        }
    }

    static void members(ClusterFacts facts, Consumer<Finding> findings) {
        facts.reports().forEach((id, report) -> {
            if (report.zooKeeperFault() != null) {
                findings.accept(aboutMember(facts, CRITICAL, id, report.zooKeeperFault()));
            }
            if (report.zooKeeperWarning() != null) {
                findings.accept(aboutMember(facts, WARNING, id, report.zooKeeperWarning()));
            }
        });
    }

    static void atRisk(ClusterFacts facts, Consumer<Finding> findings) {
        EnsembleStatus zooKeeper = facts.zooKeeper();
        if (!zooKeeper.hasQuorum()) {
            return;
        }
        int brokers = facts.snapshot().image().brokers().size();
        if (zooKeeper.kind() == EnsembleStatus.Kind.LONE && brokers > 1) {
            findings.accept(Finding.of(
                            WARNING,
                            "quorumAtRisk",
                            zooKeeper.summary(),
                            "All " + brokers + " brokers depend on the one whose ZooKeeper they use.")
                    .evidence(membersOf(zooKeeper))
                    .fix("Form an ensemble of three: see docs/cluster.md.", STATUS));
        } else if (!zooKeeper.isHealthy()) {
            boolean allServe = zooKeeper.members().stream()
                    .allMatch(member -> member.state().serves());
            findings.accept(Finding.of(
                            WARNING,
                            "quorumAtRisk",
                            zooKeeper.summary(),
                            allServe ? "The majority of two members is both of them." : "Not all members serve.")
                    .evidence(membersOf(zooKeeper))
                    .fix(
                            allServe ? "Add a third member." : "Bring them back before you stop another broker.",
                            allServe ? "klamm zookeeper add ID@HOST:PORT" : STATUS));
        }
    }

    /** The server's own report ends with its fix. */
    private static Finding aboutMember(ClusterFacts facts, Severity level, int id, String report) {
        return Finding.of(
                        level,
                        "zooKeeperMember",
                        "The embedded ZooKeeper of broker " + id + " " + report,
                        "The server reports this itself.")
                .evidence(membersOf(facts.zooKeeper()))
                .broker(id)
                .fix("The log of broker " + id + " has the details.", STATUS);
    }

    /** Those that do not serve come first. */
    private static Stream<String> membersOf(EnsembleStatus zooKeeper) {
        return zooKeeper.members().stream()
                .sorted(Comparator.comparing(member -> member.state().serves()))
                .map(member -> "The member of broker " + member.id() + ": " + JsonMapper.nameOf(member.state())
                        + (member.reason() == null ? "" : " (" + member.reason() + ")") + ".");
    }
}
