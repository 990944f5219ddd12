package dev.klamm.doctor;

import dev.klamm.monitor.Severity;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;

/** The findings of all rules, the most severe first. */
public record ClusterHealth(Severity level, String summary, List<Finding> findings) {
    private interface Rule {
        void check(ClusterFacts facts, Consumer<Finding> findings);
    }

    /** Among findings of one level, this is their rank. A cause comes before what follows from it. */
    private static final List<Rule> RULES = List.of(
            // Without ZooKeeper, the other findings may be out of date.
            QuorumRules::lostQuorum,
            AddressRules::unreachable,
            AddressRules::shared,
            QuorumRules::noController,
            DiskRules::outOfService,
            ReplicaRules::unavailable,
            BrokerRules::silent,
            QuorumRules::members,
            ReplicaRules::damaged,
            ReplicaRules::moving,
            DiskRules::filling,
            DiskRules::tooSmallForCopies,
            MirroringRules::troubled,
            TransactionRules::holdingBack,
            TopicRules::expiringSchemas,
            StalledGroupRules::shareGroups,
            StalledGroupRules::streamsGroups,
            GroupRules::retention,
            GroupRules::rebalancing,
            BrokerRules::certificates,
            BrokerRules::limits,
            BrokerRules::heap,
            BrokerRules::openFiles,
            QuorumRules::atRisk,
            TopicRules::notSurvivingALoss,
            DiskRules::strays,
            DifferenceRules::clocks,
            DifferenceRules::settings,
            DifferenceRules::versions,
            TopicRules::hotPartitions);

    static ClusterHealth of(ClusterFacts facts) {
        List<Finding> findings = new ArrayList<>();
        RULES.forEach(rule -> rule.check(facts, findings::add));
        findings.sort(Comparator.comparing(Finding::level).reversed());
        if (findings.isEmpty()) {
            int brokers = facts.snapshot().image().brokers().size();
            String up = brokers == 1 ? "The broker is up" : "All " + brokers + " brokers are up";
            return new ClusterHealth(
                    Severity.OK,
                    up + (facts.partitions().isEmpty() ? "." : " and every partition is in sync."),
                    findings);
        }
        return new ClusterHealth(findings.get(0).level(), findings.get(0).message(), findings);
    }
}
