package dev.klamm.repair;

import dev.klamm.config.TopicConfig;
import dev.klamm.log.CommittedSlice;
import dev.klamm.log.files.EpochEnd;
import dev.klamm.log.files.LogFiles;
import dev.klamm.log.files.OffsetSpan;
import dev.klamm.log.repair.SegmentRewrite;
import dev.klamm.log.repair.SegmentRewrite.Patch;
import dev.klamm.metadata.BrokerInfo;
import dev.klamm.metadata.Endpoint;
import dev.klamm.metadata.PartitionInfo;
import dev.klamm.peer.Peer;
import dev.klamm.protocol.Apis;
import dev.klamm.protocol.ReadReplica;
import dev.klamm.protocol.ReadReplica.LogState;
import dev.klamm.protocol.ReadReplica.Response;
import dev.klamm.record.Batches;
import dev.klamm.repair.NoIntactCopyException.Reason;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.BrokerNotAvailableException;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * Gets the records for one log's holes from the other replicas, or else from the remote tier. One repair uses it, on
 * its thread, and all calls block.
 */
final class PatchSources implements SegmentRewrite.Source, AutoCloseable {
    private static final long TIMEOUT_MS = 10_000;
    private static final int REMOTE_READ_BYTES = 4 << 20;

    /** What the sources that had no patch have said about one span. */
    private static final class Refusals {
        final List<String> doubts = new ArrayList<>();
        boolean leaderDiffers;
        long resumeOffset = Long.MAX_VALUE;

        @Nullable
        Divergence divergence;
        /** A patch that only {@link PatchRules#fitsCompaction} has refused. */
        @Nullable
        Patch misfit;

        void resumeAt(long offset) {
            resumeOffset = Math.min(resumeOffset, offset);
        }
    }

    /** The leader of this epoch never had this log's records from the offset on. */
    record Divergence(long offset, int leaderEpoch) {}

    private final RepairContext context;
    private final ScrubWorkers workers;
    private final LogFiles files;
    private final boolean acceptsLoss;
    /** The other replicas. Followers come first, to spare the leader, and then whichever last had a patch. */
    private final List<Integer> brokers = new ArrayList<>();
    /** Used on the loop. */
    private final Map<Integer, Peer> connections = new HashMap<>();

    private final Set<String> suppliers = new TreeSet<>();
    private final List<OffsetSpan> givenUp = new ArrayList<>();

    private PatchRules rules;
    private @Nullable Divergence divergence;

    PatchSources(RepairContext context, ScrubWorkers workers, LogFiles files, TopicConfig config, boolean acceptsLoss)
            throws IOException {
        this.context = context;
        this.workers = workers;
        this.files = files;
        this.acceptsLoss = acceptsLoss;
        this.rules = new PatchRules(
                config.compacts(),
                files.startOffset(),
                Math.max(files.cleanedOffset(), files.purgedOffset()),
                files.purgedOffset());
        PartitionInfo info = context.metadata()
                .image()
                .partition(files.partition().topic(), files.partition().partition());
        if (info == null) {
            throw new IOException("The controller has not named its replicas yet.");
        }
        info.replicas().stream()
                .filter(id -> id != context.brokerId())
                .sorted(Comparator.comparing(id -> id == info.leader()))
                .forEach(brokers::add);
    }

    /** Where the patches have come from, in words. */
    Set<String> suppliers() {
        return suppliers;
    }

    List<OffsetSpan> givenUp() {
        return givenUp;
    }

    /** If there is one, the patches have left out records, and the log must be truncated. */
    @Nullable
    Divergence divergence() {
        return divergence;
    }

    /** Throws as {@link #read} would, before a segment is copied in vain. */
    void probe(OffsetSpan span) throws IOException {
        var refusals = new Refusals();
        if (find(span, false, refusals) == null && refusals.divergence == null && !acceptsLoss) {
            throw explain(span, refusals);
        }
    }

    @Override
    public Patch read(OffsetSpan span, boolean inTransaction) throws IOException {
        var refusals = new Refusals();
        Patch patch = find(span, inTransaction, refusals);
        if (patch == null && refusals.divergence != null) {
            divergence = refusals.divergence;
            return without(span);
        }
        if (patch == null) {
            NoIntactCopyException refusal = explain(span, refusals);
            if (!acceptsLoss || refusal.reason != Reason.LOST) {
                throw refusal;
            }
            if (refusals.misfit == null) {
                givenUp.add(refusal.span);
                return without(refusal.span);
            }
            patch = refusals.misfit;
            suppliers.add("a replica that has compacted them differently");
        }
        rules = rules.after(span, patch);
        return patch;
    }

    private static Patch without(OffsetSpan span) {
        return new Patch(ByteBuffer.allocate(0), span.endOffset(), true, Long.MAX_VALUE, 0);
    }

    private @Nullable Patch find(OffsetSpan span, boolean inTransaction, Refusals refusals) {
        for (int index = 0; index < brokers.size(); index++) {
            int broker = brokers.get(index);
            Patch patch = fromReplica(broker, span, inTransaction, refusals);
            if (patch != null) {
                Collections.swap(brokers, 0, index);
                suppliers.add("broker " + broker);
                return patch;
            }
        }
        Patch patch = fromRemoteTier(span, refusals);
        if (patch != null) {
            suppliers.add("the remote tier");
        }
        return patch;
    }

    private static NoIntactCopyException explain(OffsetSpan span, Refusals refusals) {
        if (refusals.leaderDiffers) {
            return new NoIntactCopyException(span, Reason.LEADER_DIFFERS, "The leader's records do not fit this log.");
        }
        if (!refusals.doubts.isEmpty()) {
            return new NoIntactCopyException(span, Reason.UNKNOWN, String.join(" ", refusals.doubts));
        }
        var lost = new OffsetSpan(span.startOffset(), Math.min(span.endOffset(), refusals.resumeOffset));
        return new NoIntactCopyException(
                lost,
                Reason.LOST,
                refusals.misfit == null
                        ? "No replica has an intact copy of the " + lost + "."
                        : "The only copy of the " + lost
                                + " is compacted differently, and may bring deleted keys back.");
    }

    @Override
    public void close() {
        context.loop().execute(() -> connections.values().forEach(Peer::close));
    }

    private @Nullable Patch fromReplica(int broker, OffsetSpan span, boolean inTransaction, Refusals refusals) {
        Response response;
        try {
            response = ask(broker, span);
        } catch (IOException | ApiException e) {
            refusals.doubts.add("Broker " + broker + " cannot be asked: " + e.getMessage());
            return null;
        }
        LogState other = response.log();
        boolean isIntactLeader = other.ledEpoch() >= 0 && !other.damaged();
        long sharedEnd = sharedEndOffset(other);
        var offered = new OffsetSpan(
                span.startOffset(), Math.min(Math.min(span.endOffset(), response.endOffset()), sharedEnd));
        if (offered.isEmpty()) {
            if (other.ledEpoch() >= 0 && other.epoch() >= 0 && sharedEnd <= span.startOffset()) {
                refusals.divergence = new Divergence(sharedEnd, other.ledEpoch());
            }
            refusals.leaderDiffers |= isIntactLeader;
            refusals.resumeAt(response.resumeOffset() > span.startOffset() ? response.resumeOffset() : Long.MAX_VALUE);
            return null;
        }
        ByteBuffer batches = ByteBuffer.wrap(response.batches());
        Patch patch = rules.patchOf(offered, batches, other.cleanedOffset(), other.purgedOffset());
        if (patch.endOffset() > span.startOffset()) {
            if (rules.fitsCompaction(span, patch, inTransaction)) {
                return patch;
            }
            refusals.leaderDiffers |= isIntactLeader;
            refusals.misfit = patch;
        } else if (!batches.hasRemaining()) {
            refusals.resumeAt(offered.endOffset());
        } else if (Batches.hasValidCrc(batches) && Batches.baseOffset(batches) > span.startOffset()) {
            refusals.resumeAt(Batches.baseOffset(batches));
        } else {
            refusals.doubts.add("Broker " + broker + " has sent a batch that does not fit.");
        }
        return null;
    }

    /** Asks again with lower epochs, as a follower does, until the response names one that this log has too. */
    private Response ask(int broker, OffsetSpan span) throws IOException {
        TopicPartition partition = files.partition();
        for (int epoch = files.epochs().epochAt(files.active().endOffset() - 1); ; ) {
            var request = new ReadReplica.Request(
                    partition.topic(),
                    files.topicId(),
                    partition.partition(),
                    span.startOffset(),
                    span.endOffset(),
                    epoch);
            Response response = workers.call(() -> connectionTo(broker)
                    .send(Apis.READ_REPLICA, Apis.READ_REPLICA.latestVersion(), request, TIMEOUT_MS));
            Errors.forCode(response.errorCode()).maybeThrow();
            int ownEpoch = endOf(response.log().epoch()).epoch();
            if (ownEpoch == response.log().epoch() || ownEpoch >= epoch) {
                return response;
            }
            epoch = ownEpoch;
        }
    }

    /** Two logs that have the same epoch hold the same records up to its end. Old formats have no epochs. */
    private long sharedEndOffset(LogState other) {
        return other.epoch() == EpochEnd.NO_EPOCH
                ? Math.min(files.highWatermark(), other.highWatermark())
                : Math.min(endOf(other.epoch()).endOffset(), other.epochEndOffset());
    }

    private EpochEnd endOf(int epoch) {
        return files.epochs().endOf(epoch, files.active().endOffset());
    }

    private Peer connectionTo(int broker) {
        BrokerInfo live = context.metadata().image().broker(broker);
        Endpoint endpoint = live == null ? null : live.endpoint(context.config().interBrokerListenerName());
        if (endpoint == null) {
            throw new BrokerNotAvailableException("It is down.");
        }
        return connections.computeIfAbsent(broker, id -> context.dial().apply(endpoint));
    }

    private @Nullable Patch fromRemoteTier(OffsetSpan span, Refusals refusals) {
        try {
            CommittedSlice read = workers.call(() -> context.partitions()
                    .withReplica(files.partition(), replica -> replica.damage().readRemote(span, REMOTE_READ_BYTES)));
            if (read == null) {
                return null;
            }
            ByteBuffer batches = ByteBuffer.allocate(read.slice().sizeBytes());
            read.slice().copyTo(batches, 0);
            read.slice().release();
            var offered =
                    new OffsetSpan(span.startOffset(), Math.min(span.endOffset(), Batches.endOffset(batches.flip())));
            Patch patch = rules.patchOf(offered, batches, 0, 0);
            return patch.endOffset() > span.startOffset() ? patch : null;
        } catch (IOException | ApiException e) {
            refusals.doubts.add("The remote tier cannot be read: " + e.getMessage());
            return null;
        }
    }
}
