package dev.klamm.doctor;

import static dev.klamm.monitor.Severity.CRITICAL;
import static dev.klamm.monitor.Severity.WARNING;
import static java.util.Objects.requireNonNullElse;

import dev.klamm.metadata.PartitionInfo;
import dev.klamm.metadata.TopicInfo;
import dev.klamm.monitor.BrokerReport;
import dev.klamm.monitor.BrokerVitals;
import dev.klamm.monitor.DiskOutlook;
import dev.klamm.monitor.PartitionSnapshot;
import dev.klamm.ops.Quantities;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Findings about log directories. */
final class DiskRules {
    private static final long URGENT_MS = TimeUnit.MINUTES.toMillis(30);
    private static final String MAKE_ROOM =
            "Lower the retention of the topics that fill it, delete records, move replicas away, or enlarge the disk.";

    private DiskRules() {}

    static void outOfService(ClusterFacts facts, Consumer<Finding> findings) {
        facts.reports().forEach((id, report) -> {
            for (BrokerReport.Disk disk : report.disks()) {
                DiskOutlook outlook = outlookOf(facts, id, disk);
                if (!disk.online()) {
                    findings.accept(Finding.of(
                                    CRITICAL,
                                    "diskFailed",
                                    name(id, disk) + " has failed.",
                                    "A file operation failed there, or the directory has disappeared. The broker's log says which.")
                            .evidence(Words.countAre(offlineReplicasOn(facts, id), "replica")
                                    + " offline on that broker.")
                            .broker(id)
                            .fix("Repair or replace the disk, and restart the broker."));
                } else if (Boolean.TRUE.equals(disk.stalled())) {
                    findings.accept(Finding.of(
                                    CRITICAL,
                                    "diskHangs",
                                    name(id, disk) + " hangs: a file operation makes no progress.",
                                    "The disk, or the way to it, does not respond. The broker's log names the operation.")
                            .evidence("It has waited for longer than stall.detection.timeout.ms.")
                            .broker(id)
                            .fix("See to the disk. The directory serves again as soon as it responds."));
                } else if (outlook != null && outlook.refusesWrites()) {
                    findings.accept(withTopics(
                            facts,
                            Finding.of(
                                            CRITICAL,
                                            "diskFull",
                                            name(id, disk) + " is full, and refuses writes.",
                                            "No more is free than the reserve, log.dir.min.free.bytes.")
                                    .broker(id),
                            outlook));
                }
            }
        });
    }

    static void filling(ClusterFacts facts, Consumer<Finding> findings) {
        facts.reports().forEach((id, report) -> {
            for (BrokerReport.Disk disk : report.disks()) {
                DiskOutlook outlook = outlookOf(facts, id, disk);
                if (outlook != null && outlook.refusesWrites()) {
                    continue;
                }
                if (outlook != null && outlook.forecast() != null) {
                    DiskOutlook.Forecast forecast = outlook.forecast();
                    findings.accept(withTopics(
                            facts,
                            Finding.of(
                                            forecast.fullInMs() < URGENT_MS ? CRITICAL : WARNING,
                                            "diskFilling",
                                            name(id, disk) + " will be full in about "
                                                    + Quantities.duration(forecast.fullInMs()) + ".",
                                            forecast.byTopics()
                                                    ? "Topics grow there, and their retention will not stop them in time."
                                                    : "Something other than its logs takes most of the space.")
                                    .evidence("Its free space shrinks by " + Quantities.size(forecast.bytesPerSecond())
                                            + " a second.")
                                    .broker(id),
                            outlook));
                } else if (disk.freeBytes() != null
                        && disk.totalBytes() != null
                        && DiskOutlook.isNearlyFull(disk.freeBytes(), disk.totalBytes())) {
                    long percent = 100 * (disk.totalBytes() - disk.freeBytes()) / disk.totalBytes();
                    Finding.Builder finding = Finding.of(
                                    WARNING,
                                    "diskNearlyFull",
                                    name(id, disk) + " is " + percent + "% full.",
                                    "Its logs and whatever shares their disk leave little room for a burst of writes or a move.")
                            .broker(id);
                    findings.accept(outlook == null ? finding.fix(MAKE_ROOM) : withTopics(facts, finding, outlook));
                }
            }
        });
    }

    /** The forecast leaves out the replicas that are catching up, since what they lack is known. */
    static void tooSmallForCopies(ClusterFacts facts, Consumer<Finding> findings) {
        Map<Integer, Long> lacking = bytesToCopyByBroker(facts);
        facts.vitals().forEach((id, vitals) -> {
            long toCopy = lacking.getOrDefault(id, 0L);
            long room = vitals.disks().stream()
                    .filter(disk -> !disk.refusesWrites())
                    .mapToLong(disk -> disk.freeBytes() - disk.reserveBytes())
                    .sum();
            // With no room, the disks are full or their size is unknown.
            if (room > 0 && toCopy > room) {
                findings.accept(Finding.of(
                                WARNING,
                                "diskFilling",
                                "Broker " + id + " will be full before its replicas have caught up.",
                                "The replicas that it is copying are larger than its free space.")
                        .evidence("It has yet to copy " + Quantities.size(toCopy) + ", and has room for "
                                + Quantities.size(room) + ".")
                        .broker(id)
                        .fix("Make room on its disks, or take back the moves to it."));
            }
        });
    }

    static void strays(ClusterFacts facts, Consumer<Finding> findings) {
        facts.reports().forEach((id, report) -> {
            for (BrokerReport.Disk disk : report.disks()) {
                Long folders = disk.strayFolders();
                if (folders != null && folders > 0) {
                    findings.accept(Finding.of(
                                    WARNING,
                                    "logsSetAside",
                                    name(id, disk) + " holds " + Quantities.count(folders, "stray folder")
                                            + " of records that were set aside.",
                                    "ZooKeeper did not know those logs, or their leader lacked those records.")
                            .evidence("They take " + Quantities.size(requireNonNullElse(disk.strayBytes(), 0L)) + ".")
                            .broker(id)
                            .fix(
                                    "On that machine, look at them, and remove those that you do not need.",
                                    "klamm strays list FILE"));
                }
            }
        });
    }

    private static Map<Integer, Long> bytesToCopyByBroker(ClusterFacts facts) {
        Map<Integer, Long> lacking = new HashMap<>();
        for (PartitionSnapshot partition : facts.partitions()) {
            PartitionInfo info = partition.info();
            for (int id : info.replicas()) {
                BrokerReport.Replica own = info.isr().contains(id) ? null : partition.replica(id);
                BrokerReport.Replica leader = own == null ? null : partition.replica(info.leader());
                if (own != null && leader != null) {
                    lacking.merge(id, Math.max(0, leader.bytes() - own.bytes()), Long::sum);
                }
            }
        }
        return lacking;
    }

    private static Finding withTopics(ClusterFacts facts, Finding.Builder finding, DiskOutlook outlook) {
        finding.evidence(Quantities.size(outlook.freeBytes()) + " are free, and "
                + Quantities.size(outlook.reserveBytes()) + " are held in reserve.");
        List<DiskOutlook.TopicUse> named = outlook.topics().stream()
                .filter(topic -> facts.viewer().seesTopic(topic.name()))
                .toList();
        finding.evidence(named.stream()
                .map(topic -> topic.name() + " takes " + Quantities.size(topic.sizeBytes())
                        + (topic.bytesPerSecond() == 0
                                ? "."
                                : ", and gains " + Quantities.size(topic.bytesPerSecond()) + " a second.")));
        if (outlook.forecast() != null && !outlook.forecast().byTopics()) {
            return finding.fix("Find what else writes to that disk.");
        }
        // The value is left to the operator, since it deletes records. The internal topics are compacted.
        String topic = named.stream()
                .map(DiskOutlook.TopicUse::name)
                .filter(name -> !TopicInfo.isInternal(name))
                .findFirst()
                .orElse(null);
        return finding.topic(topic)
                .fix(MAKE_ROOM, topic == null ? null : "klamm configs set --topic=" + topic + " retention.bytes=BYTES");
    }

    private static @Nullable DiskOutlook outlookOf(ClusterFacts facts, int brokerId, BrokerReport.Disk disk) {
        BrokerVitals vitals = facts.vitals().get(brokerId);
        return vitals == null
                ? null
                : vitals.disks().stream()
                        .filter(outlook -> outlook.path().equals(disk.path()))
                        .findAny()
                        .orElse(null);
    }

    private static long offlineReplicasOn(ClusterFacts facts, int brokerId) {
        return facts.partitions().stream()
                .filter(partition -> partition.info().offlineReplicas().contains(brokerId))
                .count();
    }

    private static String name(int brokerId, BrokerReport.Disk disk) {
        return "The log directory " + disk.path() + " of broker " + brokerId;
    }
}
