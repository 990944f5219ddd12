package dev.klamm.share;

import dev.klamm.config.GroupOverrides;
import dev.klamm.loop.Loop;
import dev.klamm.partition.Partitions;
import dev.klamm.partition.ReplicaManager;
import dev.klamm.share.deadletter.DeadLetterWriter;
import dev.klamm.share.state.ShareStateStore;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;

/** Gives any loop access to this broker's share partitions. A data loop gets its {@link ShareManager} at the first use. */
public final class SharePartitions {
    private final Partitions partitions;
    private final GroupOverrides settings;
    private final ShareLimits limits;
    private final Supplier<ShareStateStore> newStore;
    private final Supplier<DeadLetterWriter> newDeadLetterWriter;
    private final Map<ReplicaManager, ShareManager> managers = new ConcurrentHashMap<>();

    /** The suppliers are called on the loop that will use their result. */
    public SharePartitions(
            Partitions partitions,
            GroupOverrides settings,
            ShareLimits limits,
            Supplier<ShareStateStore> newStore,
            Supplier<DeadLetterWriter> newDeadLetterWriter) {
        this.partitions = partitions;
        this.settings = settings;
        this.limits = limits;
        this.newStore = newStore;
        this.newDeadLetterWriter = newDeadLetterWriter;
    }

    public GroupOverrides settings() {
        return settings;
    }

    public ShareLimits limits() {
        return limits;
    }

    public Loop callerLoop() {
        return partitions.callerLoop();
    }

    public ShareManager managerOf(TopicPartition partition) {
        return managers.computeIfAbsent(
                partitions.managerOf(partition),
                replicas -> new ShareManager(
                        replicas,
                        limits,
                        () -> new ShareContext(
                                replicas.loop(),
                                settings,
                                limits,
                                newStore.get(),
                                newDeadLetterWriter.get(),
                                new HeaderReader())));
    }
}
