package dev.klamm.monitor;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.klamm.capacity.Capacity;
import dev.klamm.capacity.Limit;
import dev.klamm.metadata.PartitionInfo;
import dev.klamm.monitor.PartitionSnapshot.State;
import dev.klamm.zookeeper.server.EnsembleStatus;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The cluster's health as messages for people, the most severe first. */
public record ClusterHealth(Severity level, String summary, List<Finding> findings) {
    private static final double DISK_NEARLY_FULL = 0.9;

    record Finding(
            Severity level,
            String message,
            @Nullable Integer brokerId,
            @Nullable State partitionState) {}

    public static ClusterHealth of(
            ClusterSnapshot snapshot,
            List<PartitionSnapshot> partitions,
            EnsembleStatus zooKeeper,
            Predicate<String> seesTopic) {
        List<Finding> findings = new ArrayList<>();
        // First, since without ZooKeeper the other findings may be out of date.
        if (!zooKeeper.hasQuorum()) {
            findings.add(new Finding(Severity.CRITICAL, zooKeeper.summary(), null, null));
        }
        if (snapshot.image().broker(snapshot.image().controllerId()) == null) {
            findings.add(new Finding(
                    Severity.CRITICAL, "The cluster has no controller, so no leader can change.", null, null));
        }
        for (var state : List.of(State.OFFLINE, State.UNDER_MIN_ISR, State.UNDER_REPLICATED)) {
            List<PartitionSnapshot> affected =
                    partitions.stream().filter(partition -> partition.is(state)).toList();
            if (!affected.isEmpty()) {
                findings.add(aboutPartitions(snapshot, state, affected));
            }
        }
        for (int id : snapshot.brokerIds()) {
            checkBroker(
                    snapshot, id, seesTopic, (level, message) -> findings.add(new Finding(level, message, id, null)));
        }
        if (zooKeeper.hasQuorum() && !zooKeeper.isHealthy()) {
            findings.add(new Finding(Severity.WARNING, zooKeeper.summary(), null, null));
        }
        findings.sort(Comparator.comparing(Finding::level).reversed());
        if (findings.isEmpty()) {
            int brokers = snapshot.image().brokers().size();
            String up = brokers == 1 ? "The broker is up" : "All " + brokers + " brokers are up";
            return new ClusterHealth(
                    Severity.OK, up + (partitions.isEmpty() ? "." : " and every partition is in sync."), findings);
        }
        return new ClusterHealth(findings.get(0).level(), findings.get(0).message(), findings);
    }

    private static Finding aboutPartitions(ClusterSnapshot snapshot, State state, List<PartitionSnapshot> affected) {
        SortedMap<String, NavigableSet<Integer>> brokersByFault = new TreeMap<>();
        for (PartitionSnapshot partition : affected) {
            for (int id : partition.info().replicas()) {
                String fault = faultOf(snapshot, partition.info(), id);
                if (fault != null) {
                    brokersByFault
                            .computeIfAbsent(fault, key -> new TreeSet<>())
                            .add(id);
                }
            }
        }
        String cause = brokersByFault.entrySet().stream()
                .map(entry -> brokersAre(entry.getValue()) + entry.getKey())
                .collect(joining(" and "));
        String what = switch (state) {
            case OFFLINE -> "offline";
            case UNDER_MIN_ISR -> "below min.insync.replicas, refusing writes with acks=all,";
            default -> "under-replicated";
        };
        String subject = affected.size() == 1 ? "1 partition is " : affected.size() + " partitions are ";
        return new Finding(
                state == State.UNDER_REPLICATED ? Severity.WARNING : Severity.CRITICAL,
                subject + what + " because " + (cause.isEmpty() ? "no leader has been elected yet" : cause) + ".",
                brokersByFault.values().stream()
                        .map(NavigableSet::first)
                        .findFirst()
                        .orElse(null),
                state);
    }

    private static @Nullable String faultOf(ClusterSnapshot snapshot, PartitionInfo partition, int brokerId) {
        if (snapshot.status(brokerId) == ClusterSnapshot.Status.DOWN) {
            return "down";
        } else if (partition.offlineReplicas().contains(brokerId)) {
            return "missing a disk";
        } else if (partition.isr().contains(brokerId) && !snapshot.isGone(brokerId)) {
            return null;
        }
        return snapshot.status(brokerId) == ClusterSnapshot.Status.STALE ? "not answering" : "behind";
    }

    private static String brokersAre(NavigableSet<Integer> ids) {
        if (ids.size() == 1) {
            return "broker " + ids.first() + " is ";
        }
        return "brokers "
                + ids.headSet(ids.last()).stream().map(String::valueOf).collect(joining(", ")) + " and " + ids.last()
                + " are ";
    }

    private static void checkBroker(
            ClusterSnapshot snapshot, int id, Predicate<String> seesTopic, BiConsumer<Severity, String> finding) {
        if (snapshot.status(id) != ClusterSnapshot.Status.UP) {
            String silence = snapshot.isGone(id) ? " does not answer" : " does not answer on the cluster bus";
            String what = snapshot.status(id) == ClusterSnapshot.Status.DOWN
                    ? " is down."
                    : silence + ", so its figures are the last known.";
            finding.accept(Severity.WARNING, "Broker " + id + what);
            return;
        }
        if (snapshot.kafka().contains(id)) {
            finding.accept(Severity.WARNING, "Broker " + id + " runs Kafka, so its figures and groups are not shown.");
            return;
        }
        BrokerReport report = requireNonNull(snapshot.reports().of(id));
        String subject = "The embedded ZooKeeper of broker " + id + " ";
        if (report.zooKeeperFault() != null) {
            finding.accept(Severity.CRITICAL, subject + report.zooKeeperFault());
        }
        if (report.zooKeeperWarning() != null) {
            finding.accept(Severity.WARNING, subject + report.zooKeeperWarning());
        }
        for (BrokerReport.Damage damage : requireNonNullElse(report.damage(), List.<BrokerReport.Damage>of())) {
            finding.accept(
                    Severity.CRITICAL,
                    seesTopic.test(damage.topic())
                            ? "The log of " + damage.topic() + "-" + damage.partition() + " on broker " + id
                                    + " is damaged. " + damage.report()
                            : "A log on broker " + id + " is damaged.");
        }
        for (Limit limit : Limit.values()) {
            BrokerReport.LimitUse use = report.use(limit);
            if (use != null && use.max() > 0 && (double) use.used() >= Capacity.NEARLY_FULL * (double) use.max()) {
                Severity severity = use.used() >= use.max() ? Severity.CRITICAL : Severity.WARNING;
                finding.accept(severity, limit.describe("Broker " + id, use.used(), use.max()));
            }
        }
        for (BrokerReport.Disk disk : report.disks()) {
            String which = "The log directory " + disk.path() + " of broker " + id;
            if (!disk.online()) {
                finding.accept(Severity.CRITICAL, which + " has failed.");
            } else if (Boolean.TRUE.equals(disk.stalled())) {
                finding.accept(Severity.CRITICAL, which + " hangs: a file operation makes no progress.");
            } else if (disk.freeBytes() != null && disk.totalBytes() != null) {
                double used =
                        1 - disk.freeBytes().doubleValue() / disk.totalBytes().doubleValue();
                if (used >= DISK_NEARLY_FULL) {
                    finding.accept(Severity.WARNING, which + " is " + (int) (100 * used) + "% full.");
                }
            }
            Long strays = disk.strayFolders();
            if (strays != null && strays > 0) {
                String message = which + " holds " + strays + (strays == 1 ? " stray folder" : " stray folders")
                        + " of records that were set aside. Run klamm strays list on that machine.";
                finding.accept(Severity.WARNING, message);
            }
        }
    }
}
