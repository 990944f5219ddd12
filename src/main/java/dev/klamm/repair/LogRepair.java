package dev.klamm.repair;

import dev.klamm.config.TopicConfig;
import dev.klamm.log.files.LogDamage;
import dev.klamm.log.files.LogFiles;
import dev.klamm.log.files.OffsetSpan;
import dev.klamm.log.repair.SegmentChecker;
import dev.klamm.log.repair.SegmentFindings;
import dev.klamm.log.repair.SegmentRewrite;
import dev.klamm.log.segment.Segment;
import dev.klamm.loop.FaultLog;
import dev.klamm.metrics.Counter;
import dev.klamm.partition.AppendRequest;
import dev.klamm.partition.Replica;
import dev.klamm.protocol.ScrubLogs.Finding;
import dev.klamm.repair.NoIntactCopyException.Reason;
import dev.klamm.repair.PatchSources.Divergence;
import io.vertx.core.Future;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.CorruptRecordException;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The repair of one log, from the first suspicion until it is whole. Each attempt checks the suspected segments, and
 * rewrites the damaged ones whose records can be had. Attempts block, and run one at a time.
 */
final class LogRepair {
    private static final Logger LOG = LoggerFactory.getLogger(LogRepair.class);
    private static final FaultLog FAULTS = new FaultLog(LOG);
    /** A follower soon adopts its leader's start offset, which may pass the damage. So it does not give up at once. */
    private static final int ATTEMPTS_BEFORE_COPYING_ANEW = 3;

    /**
     * The result of an attempt.
     *
     * @param mayChangeSoon whether another attempt in a moment may do better
     */
    record Outcome(List<Finding> findings, boolean mayChangeSoon) {
        boolean isWhole() {
            return findings.stream().allMatch(Finding::isResolved);
        }
    }

    private record LogInUse(LogFiles files, TopicConfig config) {}

    private final RepairContext context;
    private final TopicPartition partition;
    private final Counter damagedSegments;
    private final Counter repairedSegments;
    /** A segment that cannot be repaired is read again only if a scrub has found it changed. */
    private final Map<Segment, SegmentFindings> checked = new HashMap<>();
    /** For the same reason, an attempt first asks for the offsets that the last one could not get. */
    private final Map<Segment, OffsetSpan> lastRefused = new HashMap<>();

    /** The segments whose damage has been logged and counted. */
    private final Set<Segment> known = new HashSet<>();

    private boolean announced;
    private int attemptsWithDifferingLeader;

    LogRepair(RepairContext context, TopicPartition partition, Counter damagedSegments, Counter repairedSegments) {
        this.context = context;
        this.partition = partition;
        this.damagedSegments = damagedSegments;
        this.repairedSegments = repairedSegments;
    }

    Outcome attempt(ScrubWorkers workers, boolean acceptsLoss) throws IOException {
        LogInUse log = workers.call(() -> withReplica(replica -> Future.succeededFuture(
                new LogInUse(replica.log().integrity().files(), replica.log().config()))));
        LogDamage damage = log.files().damage();
        damage.forgetIf(segment -> !log.files().isLive(segment));
        known.removeIf(segment -> !damage.includes(segment));
        checked.keySet().retainAll(known);
        lastRefused.keySet().retainAll(known);
        List<SegmentFindings> damaged = new ArrayList<>();
        for (Segment segment : damage.segments()) {
            Optional.ofNullable(check(segment, log.files(), workers)).ifPresent(damaged::add);
        }
        publish(damage, workers);

        List<Finding> findings = new ArrayList<>();
        Set<Reason> obstacles = EnumSet.noneOf(Reason.class);
        for (SegmentFindings found : damaged) {
            try {
                findings.addAll(repair(found, log, workers, acceptsLoss));
            } catch (IOException | ApiException e) {
                Reason reason = e instanceof NoIntactCopyException refused ? refused.reason : Reason.UNKNOWN;
                obstacles.add(reason);
                findings.addAll(describe(found, Finding.DAMAGED, String.valueOf(e.getMessage())));
                FAULTS.error(partition, "{} cannot be repaired yet. {}", partition, e.getMessage());
            }
        }
        damage.setBeyondRepair(obstacles.equals(Set.of(Reason.LOST)));
        publish(damage, workers);
        if (obstacles.isEmpty() && !damage.isEmpty() && !damaged.isEmpty()) {
            // Of several lost segments only the first is back, or a new suspicion has come.
            return new Outcome(findings, true);
        }
        attemptsWithDifferingLeader = obstacles.contains(Reason.LEADER_DIFFERS) ? attemptsWithDifferingLeader + 1 : 0;
        if (attemptsWithDifferingLeader >= ATTEMPTS_BEFORE_COPYING_ANEW
                && workers.call(() -> withReplica(
                        replica -> Future.succeededFuture(replica.damage().copyAnew())))) {
            var copying =
                    new Finding(partition.toString(), -1, -1, Finding.COPYING, "It is copied anew from its leader.");
            return new Outcome(List.of(copying), false);
        }
        return new Outcome(findings, !obstacles.isEmpty() && !damage.isBeyondRepair());
    }

    /** Null if the segment is intact or gone. A damaged one is sealed, so that the findings stay true. */
    private @Nullable SegmentFindings check(Segment segment, LogFiles files, ScrubWorkers workers) throws IOException {
        SegmentFindings earlier = checked.get(segment);
        if (earlier != null && earlier.lacking().equals(files.damage().lackingIn(segment))) {
            return earlier;
        }
        boolean wasActive = segment.equals(files.active());
        SegmentFindings findings = new SegmentChecker(files, workers::throttle).check(segment);
        if (findings == null || findings.isIntact()) {
            files.damage().forgetIf(segment::equals);
            return null;
        }
        files.damage().record(segment, findings.lacking());
        if (known.add(segment)) {
            damagedSegments.increment();
            LOG.error("{}. {}", findings.describe(), affected(findings));
        }
        workers.call(() -> exclusively(
                files,
                replica ->
                        replica.log().integrity().seal(segment, context.loop().wallClockMs())));
        if (wasActive) {
            return check(segment, files, workers);
        }
        checked.put(segment, findings);
        return findings;
    }

    private List<Finding> repair(SegmentFindings found, LogInUse log, ScrubWorkers workers, boolean acceptsLoss)
            throws IOException {
        LogFiles files = log.files();
        try (var sources = new PatchSources(context, workers, files, log.config(), acceptsLoss)) {
            List<OffsetSpan> probes = new ArrayList<>(found.lacking());
            Optional.ofNullable(lastRefused.get(found.segment())).ifPresent(span -> probes.add(0, span));
            for (OffsetSpan span : probes) {
                if (span.endOffset() > files.startOffset()) {
                    sources.probe(span.from(files.startOffset()));
                }
            }
            try (var rewrite = new SegmentRewrite(files, log.config(), found, workers::throttle)) {
                rewrite.write(sources);
                if (!workers.callToEnd(
                        () -> exclusively(files, replica -> swapIn(rewrite, sources.divergence(), replica)))) {
                    return List.of();
                }
            }
            repairedSegments.increment();
            return describeRepair(found, sources);
        } catch (NoIntactCopyException e) {
            lastRefused.put(found.segment(), e.span);
            throw e;
        } catch (CorruptRecordException e) {
            checked.remove(found.segment());
            throw e;
        }
    }

    private static Future<Boolean> swapIn(SegmentRewrite rewrite, @Nullable Divergence divergence, Replica replica) {
        Supplier<Future<Boolean>> swap = () -> replica.log().integrity().change(rewrite::swapIn);
        return divergence == null
                ? swap.get()
                : replica.damage().repairAndTruncate(swap, divergence.offset(), divergence.leaderEpoch());
    }

    private List<Finding> describeRepair(SegmentFindings found, PatchSources sources) {
        List<OffsetSpan> givenUp = sources.givenUp();
        if (!givenUp.isEmpty()) {
            LOG.warn("{} goes on without the {}, as an operator has asked.", partition, OffsetSpan.inWords(givenUp));
            return givenUp.stream()
                    .map(span -> findingOf(span, Finding.GIVEN_UP, "What was left of the segment is set aside."))
                    .toList();
        }
        if (sources.divergence() != null) {
            return describe(found, Finding.REPAIRED, "The leader never had them, so the log is truncated there.");
        }
        String how = sources.suppliers().isEmpty()
                ? "Rebuilt from its own batches."
                : "Copied from " + String.join(" and ", sources.suppliers()) + ".";
        LOG.info("{} is repaired. {}", found.segment().path(), how);
        return describe(found, Finding.REPAIRED, how);
    }

    /** Makes the damage known to the next start, to the controller and to the listener. */
    private void publish(LogDamage damage, ScrubWorkers workers) throws IOException {
        boolean isDamaged =
                known.stream().anyMatch(damage::includes) || !damage.spans().isEmpty();
        if (isDamaged && !announced) {
            context.listener().onDamaged(partition);
        } else if (announced && !isDamaged) {
            context.listener().onRepaired(partition);
            FAULTS.ended(partition, "{} is whole again.", partition);
        }
        announced = isDamaged;
        workers.call(() -> withReplica(replica -> {
            replica.damage().report();
            return Future.succeededFuture();
        }));
        damage.store();
    }

    private List<Finding> describe(SegmentFindings found, String outcome, String detail) {
        List<OffsetSpan> spans = found.lacking();
        return spans.isEmpty()
                ? List.of(new Finding(partition.toString(), -1, -1, outcome, found.describe() + ". " + detail))
                : spans.stream().map(span -> findingOf(span, outcome, detail)).toList();
    }

    private Finding findingOf(OffsetSpan span, String outcome, String detail) {
        return new Finding(partition.toString(), span.startOffset(), span.endOffset() - 1, outcome, detail);
    }

    private String affected(SegmentFindings findings) {
        return findings.lacking().isEmpty()
                ? "No record is affected."
                : partition + " cannot serve the " + OffsetSpan.inWords(findings.lacking())
                        + " here until it is repaired.";
    }

    /** Refuses if the replica has got other files since, by a move between directories or as a new topic. */
    private <T> Future<T> exclusively(LogFiles files, Function<Replica, Future<T>> work) {
        return withReplica(replica -> replica.queue().exclusively(() -> {
            replica.checkEpoch(AppendRequest.ANY_EPOCH);
            if (!replica.log().integrity().files().equals(files)) {
                throw Errors.REPLICA_NOT_AVAILABLE.exception();
            }
            return replica.offlineOnFailure(work.apply(replica));
        }));
    }

    private <T> Future<T> withReplica(Function<Replica, Future<T>> work) {
        return context.partitions().withReplica(partition, work);
    }
}
