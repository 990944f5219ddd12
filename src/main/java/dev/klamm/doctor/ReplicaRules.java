package dev.klamm.doctor;

import static dev.klamm.monitor.Severity.CRITICAL;
import static dev.klamm.monitor.Severity.WARNING;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.klamm.json.JsonMapper;
import dev.klamm.metadata.PartitionInfo;
import dev.klamm.monitor.BrokerReport;
import dev.klamm.monitor.BrokerVitals;
import dev.klamm.monitor.ClusterSnapshot;
import dev.klamm.monitor.DiskOutlook;
import dev.klamm.monitor.PartitionSnapshot;
import dev.klamm.monitor.PartitionSnapshot.State;
import dev.klamm.monitor.Severity;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Findings about partitions that lack a leader, replicas or records. */
final class ReplicaRules {
    /** Why a replica does not serve, the most telling first. */
    private enum Fault {
        DOWN("down", "Start it. If it is gone for good, start a new one with its id, or drain it."),
        DISK_FAILED("missing a disk", "Repair or replace its disk, and restart it."),
        SILENT("not answering", "Find out why it hangs or is cut off, or restart it."),
        DISK_FULL("out of disk space", "Make room on its disk."),
        BEHIND("behind", "It catches up by itself, unless its disk, its network or a throttle holds it back.");

        final String words;
        final String fix;

        Fault(String words, String fix) {
            this.words = words;
            this.fix = fix;
        }
    }

    private ReplicaRules() {}

    static void unavailable(ClusterFacts facts, Consumer<Finding> findings) {
        for (State state : List.of(State.OFFLINE, State.UNDER_MIN_ISR, State.UNDER_REPLICATED)) {
            List<PartitionSnapshot> affected = facts.partitions().stream()
                    .filter(partition -> partition.is(state))
                    .toList();
            if (!affected.isEmpty()) {
                findings.accept(about(facts, state, affected));
            }
        }
    }

    /** A move is no fault, unless it waits for a broker that cannot copy. */
    static void moving(ClusterFacts facts, Consumer<Finding> findings) {
        List<PartitionSnapshot> copying = new ArrayList<>();
        Set<Integer> targets = new HashSet<>();
        SortedMap<Integer, Fault> blocked = new TreeMap<>();
        for (PartitionSnapshot partition : facts.partitions()) {
            List<Integer> adding = partition.adding();
            for (int id : adding) {
                Fault fault = faultOf(facts, partition, id);
                if (fault == Fault.BEHIND) {
                    targets.add(id);
                } else if (fault != null) {
                    blocked.put(id, fault);
                }
            }
            if (!partition.info().isr().containsAll(adding)) {
                copying.add(partition);
            }
        }
        blocked.forEach((id, fault) -> findings.accept(Finding.of(
                        WARNING,
                        "moveBlocked",
                        "A move of replicas waits because broker " + id + " is " + fault.words + ".",
                        "A move ends only once its new replicas are in sync.")
                .evidence(describe(
                        facts,
                        copying.stream().filter(partition -> partition.adding().contains(id))))
                .broker(id)
                .fix(
                        "Bring broker " + id + " back into service, or take the moves back.",
                        "klamm cluster moves --cancel")));
        if (blocked.isEmpty() && !targets.isEmpty()) {
            findings.accept(Finding.of(
                            Severity.OK,
                            "moving",
                            Words.countAre(copying.size(), "partition") + " being moved to " + Words.brokers(targets)
                                    + ".",
                            "The new replicas are still copying. The others stay until those are in sync.")
                    .evidence(describe(facts, copying.stream()))
                    .fix("Nothing needs doing. You can follow the moves.", "klamm cluster moves --wait"));
        }
    }

    static void damaged(ClusterFacts facts, Consumer<Finding> findings) {
        facts.reports().forEach((id, report) -> {
            for (BrokerReport.Damage damage : requireNonNullElse(report.damage(), List.<BrokerReport.Damage>of())) {
                boolean named = facts.viewer().seesTopic(damage.topic());
                String message = named
                        ? "The log of " + damage.topic() + "-" + damage.partition() + " on broker " + id
                                + " is damaged. " + damage.report()
                        : "A log on broker " + id + " is damaged.";
                findings.accept(Finding.of(
                                CRITICAL, "logDamaged", message, "Its files no longer hold what was written to them.")
                        .evidence(
                                "A checksum failed or offsets are missing. The broker's log has the file and the position.")
                        .broker(id)
                        .topic(named ? damage.topic() : null)
                        .fix(
                                "Repair it from the other replicas, and have the disk checked.",
                                "klamm cluster scrub" + (named ? " --topic=" + damage.topic() : "")));
            }
        });
    }

    private static Finding about(ClusterFacts facts, State state, List<PartitionSnapshot> affected) {
        SortedMap<Fault, NavigableSet<Integer>> brokersByFault = new TreeMap<>();
        for (PartitionSnapshot partition : affected) {
            for (int id : partition.info().replicas()) {
                Fault fault = faultOf(facts, partition, id);
                if (fault != null && !partition.adding().contains(id)) {
                    brokersByFault
                            .computeIfAbsent(fault, key -> new TreeSet<>())
                            .add(id);
                }
            }
        }
        String reason = brokersByFault.isEmpty()
                ? "no leader has been elected yet"
                : brokersByFault.entrySet().stream()
                        .map(entry -> Words.brokersAre(entry.getValue()) + " " + entry.getKey().words)
                        .collect(joining(" and "));
        String what = switch (state) {
            case OFFLINE -> "offline";
            case UNDER_MIN_ISR -> "below min.insync.replicas, refusing writes with acks=all,";
            default -> "under-replicated";
        };
        Finding.Builder finding = Finding.of(
                        state == State.UNDER_REPLICATED ? WARNING : CRITICAL,
                        JsonMapper.nameOf(state),
                        Words.countAre(affected.size(), "partition") + " " + what + " because " + reason + ".",
                        state == State.OFFLINE
                                ? "No replica that is known to hold all committed records can lead."
                                : "A replica leaves the in-sync replicas when it stops fetching, or falls behind.")
                .evidence(describe(facts, affected.stream()))
                .partitions(state);
        if (brokersByFault.isEmpty()) {
            return finding.fix("An election takes seconds. If this lasts, see the log of the controller.");
        }
        Fault worst = brokersByFault.firstKey();
        int id = requireNonNull(brokersByFault.get(worst)).first();
        finding.broker(id);
        // No command is given for an offline partition, since the only one that there is may lose records.
        return state == State.OFFLINE
                ? finding.fix(
                        "Bring broker " + id
                                + " back. Only if that is impossible, force a leader with klamm cluster elect-leaders --unclean, which may lose records.")
                : finding.fix("Broker " + id + ": " + worst.fix, worst == Fault.DOWN ? facts.drainCommand(id) : null);
    }

    private static @Nullable Fault faultOf(ClusterFacts facts, PartitionSnapshot partition, int brokerId) {
        ClusterSnapshot snapshot = facts.snapshot();
        if (snapshot.status(brokerId) == ClusterSnapshot.Status.DOWN) {
            return Fault.DOWN;
        } else if (partition.info().offlineReplicas().contains(brokerId)) {
            return Fault.DISK_FAILED;
        } else if (partition.info().isr().contains(brokerId) && !snapshot.isGone(brokerId)) {
            return null;
        } else if (snapshot.status(brokerId) == ClusterSnapshot.Status.STALE) {
            return Fault.SILENT;
        }
        BrokerVitals vitals = facts.vitals().get(brokerId);
        return vitals != null
                        && !vitals.disks().isEmpty()
                        && vitals.disks().stream().allMatch(DiskOutlook::refusesWrites)
                ? Fault.DISK_FULL
                : Fault.BEHIND;
    }

    private static Stream<String> describe(ClusterFacts facts, Stream<PartitionSnapshot> partitions) {
        return partitions
                .filter(partition -> facts.viewer().seesTopic(partition.topic()))
                .map(ReplicaRules::describe);
    }

    private static String describe(PartitionSnapshot partition) {
        PartitionInfo info = partition.info();
        return partition.topic() + "-" + info.index() + " has the replicas " + info.replicas() + ", of which "
                + info.isr() + " count as in sync.";
    }
}
