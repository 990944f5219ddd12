package dev.klamm.controller;

import dev.klamm.config.Settings;
import dev.klamm.loop.Backoff;
import dev.klamm.loop.FaultLog;
import dev.klamm.loop.Unexpected;
import dev.klamm.peer.Peer;
import dev.klamm.protocol.Api;
import dev.klamm.protocol.Apis;
import dev.klamm.protocol.LeaderAndIsr;
import dev.klamm.protocol.StopReplica;
import dev.klamm.protocol.UpdateMetadata;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.protocol.Errors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Brings one life of one broker up to date, one request at a time.
 *
 * <p>It queues no requests. It notes which partitions the broker has not heard about, and builds requests from their
 * latest states when their turn comes, so its backlog cannot outgrow the cluster. After a failure or a suspicion it sends everything.
 */
final class BrokerChannel {
    private static final Logger LOG = LoggerFactory.getLogger(BrokerChannel.class);
    private static final long FIRST_RETRY_MS = 20;
    private static final long LONGEST_RETRY_MS = 1000;
    private static final long DELETION_RETRY_MS = 5000;
    private static final long STALLED_RETRY_MS = 1000;

    /** Its answer counts only in this leader epoch: in a later one the broker may have been given the partition again. */
    private record Deletion(Partition partition, int leaderEpoch) {}

    private final Term term;
    private final Broker broker;
    private final Requests requests;
    private final Peer peer;
    private final FaultLog faults;
    private final Supplier<Set<Broker>> shownBrokers;
    private final Set<Partition> roles = new LinkedHashSet<>();
    private final Set<Partition> metadata = new LinkedHashSet<>();
    private final List<Promise<Void>> awaitingDelivery = new ArrayList<>();
    private boolean everything = true;
    private boolean sendingEverything;
    private boolean brokersChanged;
    private boolean busy;
    private boolean closed;
    private boolean stalledRetryIsDue;
    private final Backoff backoff = new Backoff(FIRST_RETRY_MS, LONGEST_RETRY_MS);

    BrokerChannel(Term term, Broker broker, Supplier<Set<Broker>> shownBrokers, LongSupplier sequence) {
        this.term = term;
        this.broker = broker;
        this.requests = new Requests(term, broker, sequence);
        this.peer = term.dial().apply(broker.registration().endpoint());
        this.faults = new FaultLog(LOG, term.loop()::nowMs, FaultLog.FAILOVER_MS);
        this.shownBrokers = shownBrokers;
    }

    void note(Collection<Partition> newRoles, Collection<Partition> newMetadata, boolean newBrokers) {
        for (Partition partition : newRoles) {
            if (partition.isOn(broker.id()) || term.deletions().hasMovedOff(partition, broker.id())) {
                roles.add(partition);
            }
        }
        metadata.addAll(newMetadata);
        brokersChanged |= newBrokers;
    }

    void noteEverything() {
        everything = true;
    }

    /** Whether the broker has heard everything once, with no suspicion and no failed request since. */
    boolean hasInformed() {
        return broker.state() != ReplicaState.SUSPECT && !everything && !sendingEverything;
    }

    /** Completes once the broker has heard all that was noted, or an attempt at that has failed. */
    Future<Void> delivered() {
        Promise<Void> delivery = Promise.promise();
        awaitingDelivery.add(delivery);
        send();
        return delivery.future();
    }

    void close() {
        closed = true;
        peer.close();
        takeAwaiting().forEach(Promise::complete);
    }

    void send() {
        if (busy || closed) {
            return;
        }
        List<Promise<Void>> awaiting = takeAwaiting();
        // Building a whole cluster's requests for a dead broker, again and again, would slow the failover of the
        // others.
        // One that only cannot call out still hears, and must send its clients on.
        boolean suspect = broker.verdict() == Liveness.Verdict.SUSPECT;
        if (suspect) {
            oweEverything();
        }
        if (suspect || (!everything && !brokersChanged && roles.isEmpty() && metadata.isEmpty())) {
            awaiting.forEach(Promise::complete);
            return;
        }
        busy = true;
        sendingEverything = everything;
        List<Partition> named = List.copyOf(metadata);
        term.guard().onComplete(sendBacklog(), outcome -> {
            sendingEverything = false;
            awaiting.forEach(Promise::complete);
            if (outcome.succeeded()) {
                faults.ended(broker.id(), "Broker {} is up to date again.", broker.id());
                backoff.reset();
                resume();
            } else if (!closed) {
                onFailure(named, outcome.cause());
            }
        });
    }

    private List<Promise<Void>> takeAwaiting() {
        List<Promise<Void>> taken = List.copyOf(awaitingDelivery);
        awaitingDelivery.clear();
        return taken;
    }

    private void resume() {
        busy = false;
        send();
    }

    private void onFailure(List<Partition> named, Throwable cause) {
        Unexpected.stopBrokerIfError(cause);
        faults.warn(broker.id(), "Broker {} cannot be brought up to date: {}", broker.id(), cause.toString());
        metadata.addAll(named);
        oweEverything();
        term.loop().schedule(backoff.nextMs(), this::resume);
    }

    private void oweEverything() {
        everything = true;
        roles.clear();
        // Kafka forgets a partition only when it is told so by name.
        metadata.removeIf(partition -> !partition.isDeleting() || !broker.isKafka());
    }

    /** All requests are built at one moment, so the metadata never names a leader that has not been told. */
    private Future<Void> sendBacklog() {
        boolean full = everything;
        if (full) {
            List<Partition> all = term.cluster().partitions();
            note(all, all, true);
        }
        List<Partition> serving = roles.stream()
                .filter(partition -> partition.isStored() && !partition.isDeleting() && partition.isOn(broker.id()))
                .toList();
        List<Partition> stopping = roles.stream().filter(this::mustStop).toList();
        List<Supplier<Future<Void>>> steps = new ArrayList<>();
        if (full || !serving.isEmpty()) {
            LeaderAndIsr.Request request = requests.leaderAndIsr(serving, full);
            steps.add(() -> call(Apis.LEADER_AND_ISR, request).compose(this::onRolesTaken));
        }
        if (brokersChanged || !metadata.isEmpty()) {
            UpdateMetadata.Request request = requests.updateMetadata(metadata, full, shownBrokers.get());
            // Kafka expects to hear of the live brokers first.
            steps.add(
                    full && broker.isKafka() ? 0 : steps.size(),
                    () -> call(Apis.UPDATE_METADATA, request).compose(response -> accepted(response.errorCode())));
        }
        if (!stopping.isEmpty()) {
            StopReplica.Request request = requests.stopReplica(stopping);
            List<Deletion> deleting = stopping.stream()
                    .filter(partition -> term.deletions().mustDelete(partition, broker.id()))
                    .map(partition -> new Deletion(partition, partition.state().leaderEpoch()))
                    .toList();
            steps.add(() -> call(Apis.STOP_REPLICA, request).compose(response -> onStopped(deleting, response)));
        }
        everything = false;
        brokersChanged = false;
        roles.clear();
        metadata.clear();
        Future<Void> done = Future.succeededFuture();
        for (Supplier<Future<Void>> step : steps) {
            done = done.compose(previous -> step.get());
        }
        return done;
    }

    private boolean mustStop(Partition partition) {
        if (term.deletions().mustDelete(partition, broker.id())) {
            return term.cluster().contains(partition.topic());
        }
        return broker.isLeaving()
                && !partition.isDeleting()
                && partition.isStored()
                && partition.state().leader() != broker.id();
    }

    private <Q, R> Future<R> call(Api<Q, R> api, Q request) {
        return peer.send(api, api.latestVersion(), request, term.config().get(Settings.CONTROLLER_SOCKET_TIMEOUT_MS));
    }

    /** A refusal means a later controller or a later life of the broker. Either shows in ZooKeeper, and ends us. */
    private static Future<Void> accepted(short errorCode) {
        return errorCode == 0
                ? Future.succeededFuture()
                : Future.failedFuture(Errors.forCode(errorCode).exception());
    }

    private Future<Void> onRolesTaken(LeaderAndIsr.Response response) {
        int newlyFailed = 0;
        for (LeaderAndIsr.TopicResult results : response.topics()) {
            Topic topic = term.cluster().topic(results.topicId());
            for (LeaderAndIsr.PartitionResult result : results.partitions()) {
                Partition partition = topic == null ? null : topic.partition(result.index());
                if (partition != null && isStorageError(result.errorCode()) && broker.onReplicaFailed(partition)) {
                    newlyFailed++;
                    term.pending().reconsider(partition);
                    term.pending().announceMetadata(partition);
                }
                if (partition != null) {
                    noteWhetherStalled(partition, result.errorCode());
                }
            }
        }
        if (newlyFailed > 0) {
            LOG.warn("{} replicas on broker {} are offline. Its log says why.", newlyFailed, broker.id());
            term.wake().run();
        }
        return accepted(response.errorCode());
    }

    /** A stalled replica takes no role, so it is given its role again and again until it does. */
    private void noteWhetherStalled(Partition partition, short errorCode) {
        boolean stalled = errorCode != 0 && errorCode == Errors.REPLICA_NOT_AVAILABLE.code();
        if (broker.setStalled(partition, stalled)) {
            term.pending().reconsider(partition);
            term.wake().run();
        }
        if (stalled && !stalledRetryIsDue) {
            stalledRetryIsDue = true;
            term.loop().schedule(STALLED_RETRY_MS, () -> {
                stalledRetryIsDue = false;
                roles.addAll(broker.pruneStalled());
                send();
            });
        }
    }

    /** Success is told apart first, so that a start-up does not load Kafka's errors. */
    private static boolean isStorageError(short errorCode) {
        return errorCode != 0 && errorCode == Errors.KAFKA_STORAGE_ERROR.code();
    }

    private Future<Void> onStopped(List<Deletion> deleting, StopReplica.Response response) {
        if (response.errorCode() != 0 || deleting.isEmpty()) {
            return accepted(response.errorCode());
        }
        Set<TopicPartition> failed = new HashSet<>();
        for (StopReplica.PartitionResult result : response.partitions()) {
            if (result.errorCode() != 0) {
                failed.add(new TopicPartition(result.topic(), result.index()));
            }
        }
        List<Partition> left = new ArrayList<>();
        for (Deletion deletion : deleting) {
            Partition partition = deletion.partition();
            if (failed.contains(partition.name())) {
                left.add(partition);
            } else if (partition.state().leaderEpoch() == deletion.leaderEpoch()) {
                term.deletions().onDeleted(partition, broker.id());
            }
        }
        if (!left.isEmpty()) {
            term.loop().schedule(DELETION_RETRY_MS, () -> {
                roles.addAll(left);
                send();
            });
        }
        term.wake().run();
        return Future.succeededFuture();
    }
}
