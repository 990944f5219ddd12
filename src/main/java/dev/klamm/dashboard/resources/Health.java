package dev.klamm.dashboard.resources;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.klamm.capacity.Capacity;
import dev.klamm.capacity.Limit;
import dev.klamm.dashboard.live.BrokerReport;
import dev.klamm.dashboard.live.Level;
import dev.klamm.metadata.PartitionInfo;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The cluster's state in words, the worst first. */
record Health(Level level, String summary, List<Finding> findings) {
    private static final double NEARLY_FULL = 0.9;

    record Finding(
            Level level, String message, @Nullable Integer brokerId, PartitionFacts.@Nullable State partitionState) {}

    static Health of(Picture picture, List<PartitionFacts> partitions) {
        List<Finding> findings = new ArrayList<>();
        if (picture.image().broker(picture.image().controllerId()) == null) {
            findings.add(
                    new Finding(Level.CRITICAL, "The cluster has no controller, so no leader can change.", null, null));
        }
        for (var state : List.of(
                PartitionFacts.State.OFFLINE,
                PartitionFacts.State.UNDER_MIN_ISR,
                PartitionFacts.State.UNDER_REPLICATED)) {
            List<PartitionFacts> affected =
                    partitions.stream().filter(partition -> partition.is(state)).toList();
            if (!affected.isEmpty()) {
                findings.add(aboutPartitions(picture, state, affected));
            }
        }
        picture.brokerIds().forEach(id -> addAboutBroker(picture, id, findings));
        findings.sort(Comparator.comparing(Finding::level).reversed());
        if (findings.isEmpty()) {
            int brokers = picture.image().brokers().size();
            String up = brokers == 1 ? "The broker is up" : "All " + brokers + " brokers are up";
            return new Health(
                    Level.OK, up + (partitions.isEmpty() ? "." : " and every partition is in sync."), findings);
        }
        return new Health(findings.get(0).level(), findings.get(0).message(), findings);
    }

    private static Finding aboutPartitions(Picture picture, PartitionFacts.State state, List<PartitionFacts> affected) {
        SortedMap<String, NavigableSet<Integer>> brokersByFault = new TreeMap<>();
        for (PartitionFacts partition : affected) {
            for (int id : partition.info().replicas()) {
                String fault = faultOf(picture, partition.info(), id);
                if (fault != null) {
                    brokersByFault
                            .computeIfAbsent(fault, key -> new TreeSet<>())
                            .add(id);
                }
            }
        }
        String cause = brokersByFault.entrySet().stream()
                .map(entry -> name(entry.getValue()) + entry.getKey())
                .collect(joining(" and "));
        String what = switch (state) {
            case OFFLINE -> "offline";
            case UNDER_MIN_ISR -> "below min.insync.replicas, refusing writes with acks=all,";
            default -> "under-replicated";
        };
        String subject = affected.size() == 1 ? "1 partition is " : affected.size() + " partitions are ";
        return new Finding(
                state == PartitionFacts.State.UNDER_REPLICATED ? Level.WARNING : Level.CRITICAL,
                subject + what + " because " + (cause.isEmpty() ? "no leader has been elected yet" : cause) + ".",
                brokersByFault.values().stream()
                        .map(NavigableSet::first)
                        .findFirst()
                        .orElse(null),
                state);
    }

    private static @Nullable String faultOf(Picture picture, PartitionInfo partition, int brokerId) {
        if (picture.status(brokerId) == Picture.Status.DOWN) {
            return "down";
        } else if (partition.offlineReplicas().contains(brokerId)) {
            return "missing a disk";
        } else if (partition.isr().contains(brokerId) && !picture.isGone(brokerId)) {
            return null;
        }
        return picture.status(brokerId) == Picture.Status.STALE ? "not answering" : "behind";
    }

    private static String name(NavigableSet<Integer> ids) {
        if (ids.size() == 1) {
            return "broker " + ids.first() + " is ";
        }
        return "brokers "
                + ids.headSet(ids.last()).stream().map(String::valueOf).collect(joining(", ")) + " and " + ids.last()
                + " are ";
    }

    private static void addAboutBroker(Picture picture, int id, List<Finding> findings) {
        if (picture.status(id) != Picture.Status.UP) {
            String silence = picture.isGone(id) ? " does not answer" : " does not answer on the cluster bus";
            String what = picture.status(id) == Picture.Status.DOWN
                    ? " is down."
                    : silence + ", so its figures are the last known.";
            findings.add(new Finding(Level.WARNING, "Broker " + id + what, id, null));
            return;
        }
        if (picture.kafka().contains(id)) {
            findings.add(new Finding(
                    Level.WARNING, "Broker " + id + " runs Kafka, so its figures and groups are not shown.", id, null));
            return;
        }
        BrokerReport report = requireNonNull(picture.reports().of(id));
        if (report.zooKeeperFault() != null) {
            String message = "The embedded ZooKeeper of broker " + id + " " + report.zooKeeperFault();
            findings.add(new Finding(Level.CRITICAL, message, id, null));
        }
        if (report.zooKeeperWarning() != null) {
            String message = "The embedded ZooKeeper of broker " + id + " " + report.zooKeeperWarning();
            findings.add(new Finding(Level.WARNING, message, id, null));
        }
        for (Limit limit : Limit.values()) {
            BrokerReport.LimitUse use = report.use(limit);
            if (use != null && use.max() > 0 && (double) use.used() >= Capacity.NEARLY_FULL * (double) use.max()) {
                Level level = use.used() >= use.max() ? Level.CRITICAL : Level.WARNING;
                findings.add(new Finding(level, limit.describe("Broker " + id, use.used(), use.max()), id, null));
            }
        }
        for (BrokerReport.Disk disk : report.disks()) {
            String which = "The log directory " + disk.path() + " of broker " + id;
            if (!disk.online()) {
                findings.add(new Finding(Level.CRITICAL, which + " has failed.", id, null));
            } else if (Boolean.TRUE.equals(disk.stalled())) {
                findings.add(
                        new Finding(Level.CRITICAL, which + " hangs: a file operation makes no progress.", id, null));
            } else if (disk.freeBytes() != null && disk.totalBytes() != null) {
                double used =
                        1 - disk.freeBytes().doubleValue() / disk.totalBytes().doubleValue();
                if (used >= NEARLY_FULL) {
                    findings.add(new Finding(Level.WARNING, which + " is " + (int) (100 * used) + "% full.", id, null));
                }
            }
            Long strays = disk.strayFolders();
            if (strays != null && strays > 0) {
                String message = which + " holds " + strays + (strays == 1 ? " stray folder" : " stray folders")
                        + " of records that were set aside. Run klamm strays list on that machine.";
                findings.add(new Finding(Level.WARNING, message, id, null));
            }
        }
    }
}
