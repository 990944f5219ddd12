package dev.klamm.broker;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.Settings;
import dev.klamm.controller.ControllerVerticle;
import dev.klamm.loop.Backoff;
import dev.klamm.metadata.ClusterImage;
import dev.klamm.metadata.PartitionInfo;
import dev.klamm.protocol.Apis;
import dev.klamm.protocol.ControlledShutdown;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Asks the controller to move leadership off this broker before it stops. It blocks, for a bounded time. */
record ControlledShutdownClient(BrokerServices base, ControllerVerticle ownController) {
    private static final Logger LOG = LoggerFactory.getLogger(ControlledShutdownClient.class);
    private static final long REQUEST_TIMEOUT_MS = 10_000;
    /** The first pause between attempts, and also how often a pending request checks that a response can come. */
    private static final long FIRST_BACKOFF_MS = 250;
    /** Long enough for ZooKeeper to elect a leader. */
    private static final long ZOOKEEPER_TIMEOUT_MS = 1500;

    private static final long METADATA_TIMEOUT_MS = 1000;

    void run() {
        BrokerConfig config = base.config();
        if (!config.get(Settings.CONTROLLED_SHUTDOWN_ENABLE)) {
            return;
        }
        resign();
        int retries = config.get(Settings.CONTROLLED_SHUTDOWN_MAX_RETRIES);
        var backoff = new Backoff(FIRST_BACKOFF_MS, config.get(Settings.CONTROLLED_SHUTDOWN_RETRY_BACKOFF_MS));
        for (int attempt = 0; attempt <= retries; attempt++) {
            ClusterImage before = base.metadata().image();
            if (isAloneIn(before)) {
                return;
            }
            if (cannotGetResponse()) {
                break;
            }
            if (requestHandover()) {
                // Wait for the metadata, so that rejected clients learn the new leader before the port closes.
                awaitImage(image -> !leadsReplicatedPartition(image), METADATA_TIMEOUT_MS);
                return;
            }
            if (attempt < retries) {
                awaitImage(image -> image.controllerEpoch() != before.controllerEpoch(), backoff.nextMs());
            }
        }
        LOG.warn("Stopping without having handed every partition over.");
    }

    /** Gives up the controller role first, so that the controller that handles the request outlives this broker. */
    private void resign() {
        if (isAloneIn(base.metadata().image())) {
            return;
        }
        if (Blocking.endsWithin(ZOOKEEPER_TIMEOUT_MS, ownController.resign().toCompletionStage())) {
            awaitImage(image -> image.controllerId() != base.id(), METADATA_TIMEOUT_MS);
        }
    }

    private boolean isAloneIn(ClusterImage image) {
        return image.brokers().stream().allMatch(broker -> broker.id() == base.id());
    }

    private boolean requestHandover() {
        var request = new ControlledShutdown.Request(base.id(), base.identity().epoch());
        CompletableFuture<ControlledShutdown.Response> response = base.controller()
                .send(Apis.CONTROLLED_SHUTDOWN, request, REQUEST_TIMEOUT_MS)
                .toCompletionStage()
                .toCompletableFuture();
        while (!Blocking.endsWithin(FIRST_BACKOFF_MS, response)) {
            if (cannotGetResponse()) {
                return false;
            }
        }
        if (response.isCompletedExceptionally() || response.join().errorCode() != Errors.NONE.code()) {
            return false;
        }
        ClusterImage image = base.metadata().image();
        return response.join().remaining().stream()
                .noneMatch(left -> hasOtherLiveReplica(image, image.partition(left.topic(), left.index())));
    }

    /** A response needs a ZooKeeper quorum, which may be stopping too, and event loops that are not stalled. */
    private boolean cannotGetResponse() {
        return base.identity().isStalled() || !base.brokerZooKeeper().connectsWithin(ZOOKEEPER_TIMEOUT_MS);
    }

    private boolean leadsReplicatedPartition(ClusterImage image) {
        return image.topics().stream()
                .flatMap(topic -> topic.partitions().values().stream())
                .anyMatch(partition ->
                        partition.leader() == base.id() && partition.isr().size() > 1);
    }

    /** With no other live replica, no broker can take over, however long this one waits. */
    private boolean hasOtherLiveReplica(ClusterImage image, @Nullable PartitionInfo partition) {
        return partition != null
                && partition.replicas().stream().anyMatch(id -> id != base.id() && image.broker(id) != null);
    }

    private void awaitImage(Predicate<ClusterImage> condition, long timeoutMs) {
        Blocking.await(base.metadata().await(base.context(), condition, timeoutMs));
    }
}
