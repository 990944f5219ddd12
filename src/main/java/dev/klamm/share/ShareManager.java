package dev.klamm.share;

import dev.klamm.loop.FaultLog;
import dev.klamm.loop.Loop;
import dev.klamm.partition.LeaderLog;
import dev.klamm.partition.ReplicaManager;
import dev.klamm.share.delivery.Acknowledgement;
import dev.klamm.share.state.ShareKey;
import io.vertx.core.Future;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicIdPartition;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The share partitions of one data loop. Its public methods may be called on any loop, and take effect in their order. */
public final class ShareManager {
    private static final FaultLog FAULTS = new FaultLog(LoggerFactory.getLogger(ShareManager.class));

    private final ReplicaManager replicas;
    private final ShareLimits limits;
    private final Supplier<ShareContext> newContext;
    private final Map<ShareKey, SharePartition> partitions = new LinkedHashMap<>();
    private @Nullable ShareContext context;

    /** {@code newContext} is called once, on the replicas' loop. */
    ShareManager(ReplicaManager replicas, ShareLimits limits, Supplier<ShareContext> newContext) {
        this.replicas = replicas;
        this.limits = limits;
        this.newContext = newContext;
    }

    /** The fetcher gets one offer, without a wait. It keeps the share partition loaded until it is detached. */
    public void fetch(String groupId, TopicIdPartition partition, ShareFetcher fetcher, Demand demand) {
        replicas.loop().execute(() -> {
            ShareKey key = keyOf(groupId, partition);
            SharePartition found = find(key);
            try {
                found = found != null ? found : open(key, partition);
            } catch (ApiException refusal) {
                fetcher.onOffer(new Offer.Refused(refusal));
                return;
            }
            found.fetch(fetcher, demand);
        });
    }

    /** Completes on the caller's loop, once the acknowledgements are committed. It fails with Kafka's exceptions. */
    public Future<Void> acknowledge(
            Loop caller, String groupId, TopicIdPartition partition, String memberId, List<Acknowledgement> batches) {
        return caller.ask(replicas.loop(), () -> {
            SharePartition found = find(keyOf(groupId, partition));
            if (found == null) {
                LeaderLog.requireLeader(replicas, partition);
                throw Errors.UNKNOWN_TOPIC_OR_PARTITION.exception("This leader has delivered nothing to the group.");
            }
            return found.acknowledge(memberId, batches);
        });
    }

    /** Never fails. If it releases the member's records, it completes once that is stored. */
    public Future<Void> detach(
            Loop caller, String groupId, TopicIdPartition partition, ShareFetcher fetcher, boolean releasesLocks) {
        return caller.ask(replicas.loop(), () -> {
            SharePartition found = find(keyOf(groupId, partition));
            return found == null ? Future.succeededFuture() : found.detach(fetcher, releasesLocks);
        });
    }

    /** Only on the replicas' loop. Empty unless it is loaded. */
    Optional<SharePartitionStatus> statusOf(ShareKey key) {
        return Optional.ofNullable(find(key)).flatMap(SharePartition::status);
    }

    private @Nullable SharePartition find(ShareKey key) {
        SharePartition known = partitions.get(key);
        return known != null && known.isOpen() ? known : null;
    }

    private SharePartition open(ShareKey key, TopicIdPartition partition) {
        LeaderLog.requireLeader(replicas, partition);
        if (context == null) {
            context = newContext.get();
        }
        if (!limits.loadedPartitions().tryAcquire()) {
            String message =
                    "This broker serves as many share partitions as its heap allows. Give it more heap, or add brokers.";
            FAULTS.warn(limits, "{}", message);
            throw Errors.UNKNOWN_SERVER_ERROR.exception(message); // Clients end on any error that would fit better.
        }
        var opened = new SharePartition(key, partition, replicas, context, () -> {
            partitions.remove(key);
            limits.loadedPartitions().release();
        });
        partitions.put(key, opened);
        return opened;
    }

    private static ShareKey keyOf(String groupId, TopicIdPartition partition) {
        return new ShareKey(groupId, partition.topicId(), partition.partition());
    }
}
