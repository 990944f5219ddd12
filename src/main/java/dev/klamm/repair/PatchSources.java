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
    }

    private final RepairContext context;
    private final ScrubWorkers workers;
    private final LogFiles files;
    private final PatchRules rules;
    private final boolean acceptsLoss;
    /** The other replicas. Followers come first, to spare the leader, and then whichever last had a patch. */
    private final List<Integer> brokers = new ArrayList<>();
    /** Used on the loop. */
    private final Map<Integer, Peer> connections = new HashMap<>();

    private final Set<String> suppliers = new TreeSet<>();
    private final List<OffsetSpan> givenUp = new ArrayList<>();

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

    @Override
    public Patch read(OffsetSpan span) throws IOException {
        var refusals = new Refusals();
        for (int index = 0; index < brokers.size(); index++) {
            int broker = brokers.get(index);
            Patch patch = fromReplica(broker, span, refusals);
            if (patch != null) {
                Collections.swap(brokers, 0, index);
                suppliers.add("broker " + broker);
                return patch;
            }
        }
        Patch patch = fromRemoteTier(span, refusals);
        if (patch != null) {
            suppliers.add("the remote tier");
            return patch;
        }
        if (refusals.leaderDiffers) {
            throw new NoIntactCopyException(span, Reason.LEADER_DIFFERS, "The leader's records do not fit this log.");
        }
        if (!refusals.doubts.isEmpty()) {
            throw new NoIntactCopyException(span, Reason.UNKNOWN, String.join(" ", refusals.doubts));
        }
        var lost = new OffsetSpan(span.startOffset(), Math.min(span.endOffset(), refusals.resumeOffset));
        if (!acceptsLoss) {
            throw new NoIntactCopyException(span, Reason.LOST, "No replica has an intact copy of the " + lost + ".");
        }
        givenUp.add(lost);
        return new Patch(ByteBuffer.allocate(0), lost.endOffset(), true, Long.MAX_VALUE, 0);
    }

    @Override
    public void close() {
        context.loop().execute(() -> connections.values().forEach(Peer::close));
    }

    private @Nullable Patch fromReplica(int broker, OffsetSpan span, Refusals refusals) {
        Response response;
        try {
            response = ask(broker, span);
        } catch (IOException | ApiException e) {
            refusals.doubts.add("Broker " + broker + " cannot be asked: " + e.getMessage());
            return null;
        }
        LogState other = response.log();
        var offered = new OffsetSpan(
                span.startOffset(), Math.min(Math.min(span.endOffset(), response.endOffset()), sharedEndOffset(other)));
        if (offered.isEmpty() || !rules.fitsCompaction(offered, other)) {
            refusals.leaderDiffers |= other.leads() && !other.damaged();
            if (!offered.isEmpty()) {
                refusals.doubts.add("Broker " + broker + " has compacted those records differently.");
            } else if (response.resumeOffset() > span.startOffset()) {
                refusals.resumeOffset = Math.min(refusals.resumeOffset, response.resumeOffset());
            }
            return null;
        }
        ByteBuffer batches = ByteBuffer.wrap(response.batches());
        Patch patch = rules.patchOf(offered, batches, other.cleanedOffset(), other.purgedOffset());
        if (patch.endOffset() > span.startOffset()) {
            return patch;
        }
        if (!batches.hasRemaining()) {
            refusals.resumeOffset = Math.min(refusals.resumeOffset, offered.endOffset());
        } else if (Batches.hasValidCrc(batches) && Batches.baseOffset(batches) > span.startOffset()) {
            refusals.resumeOffset = Math.min(refusals.resumeOffset, Batches.baseOffset(batches));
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
