package dev.klamm.simulation;

import static dev.klamm.simulation.ShareLedger.GROUP;
import static dev.klamm.simulation.ShareLedger.TOPIC;

import dev.klamm.coordinator.CoordinatorTopic;
import dev.klamm.metadata.InternalTopic;
import dev.klamm.metadata.PartitionInfo;
import dev.klamm.peer.Peer;
import dev.klamm.protocol.Apis;
import dev.klamm.share.delivery.Acknowledgement;
import dev.klamm.share.session.PartitionRef;
import dev.klamm.simulation.ShareLedger.Hold;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.apache.kafka.common.message.ShareFetchRequestData;
import org.apache.kafka.common.message.ShareFetchRequestData.AcknowledgementBatch;
import org.apache.kafka.common.message.ShareFetchRequestData.FetchPartition;
import org.apache.kafka.common.message.ShareFetchRequestData.FetchTopic;
import org.apache.kafka.common.message.ShareFetchResponseData;
import org.apache.kafka.common.message.ShareGroupHeartbeatRequestData;
import org.apache.kafka.common.message.ShareGroupHeartbeatResponseData;
import org.apache.kafka.common.protocol.Errors;

/**
 * A share consumer, with a session at each broker that believes that it leads one of its partitions. While it is erratic,
 * it accepts, releases, rejects, renews, stalls, and vanishes to come back under another id. Otherwise it accepts.
 */
final class SimulatedShareMember {
    private static final int HOST = -3;
    private static final long TIMEOUT_MS = 2500;

    private final SimulatedCluster cluster;
    private final SimulatedWorld world;
    private final ShareLedger ledger;
    private final BooleanSupplier erratic;
    private final FakeProcess process;
    private final String id;
    private final List<Session> sessions;
    private List<PartitionRef> assigned = List.of();
    private int epoch;

    SimulatedShareMember(SimulatedCluster cluster, BooleanSupplier erratic) {
        this.cluster = cluster;
        this.world = cluster.world;
        this.ledger = cluster.shares;
        this.erratic = erratic;
        this.process = new FakeProcess(world, HOST);
        this.id = world.randomId().toString();
        this.sessions = cluster.brokers().stream().map(Session::new).toList();
        process.execute(this::heartbeat);
        sessions.forEach(session -> process.execute(session::work));
    }

    String id() {
        return id;
    }

    /** Goes silent. Its connections stay open unless it {@code closes} them. */
    void vanish(boolean closes) {
        world.note("member " + id + " vanishes");
        process.die();
        if (closes) {
            sessions.forEach(Session::close);
        }
    }

    private void heartbeat() {
        PartitionInfo shard = CoordinatorTopic.partitionOf(
                world.oneOf(cluster.brokers()).image(), InternalTopic.CONSUMER_OFFSETS, GROUP);
        var request = new ShareGroupHeartbeatRequestData()
                .setGroupId(GROUP)
                .setMemberId(id)
                .setMemberEpoch(epoch)
                .setSubscribedTopicNames(List.of(TOPIC));
        Future<ShareGroupHeartbeatResponseData> response = shard == null || shard.leader() == PartitionInfo.NO_LEADER
                ? Future.failedFuture("No coordinator is known")
                : cluster.clients.call(shard.leader(), Apis.SHARE_GROUP_HEARTBEAT, request);
        response.onSuccess(this::onHeartbeat)
                .onComplete(done -> process.schedule(world.between(100, 300), this::heartbeat));
    }

    private void onHeartbeat(ShareGroupHeartbeatResponseData response) {
        switch (Errors.forCode(response.errorCode())) {
            case NONE -> {
                epoch = response.memberEpoch();
                assigned = response.assignment().topicPartitions().stream()
                        .flatMap(topic ->
                                topic.partitions().stream().map(index -> new PartitionRef(topic.topicId(), index)))
                        .toList();
            }
            case UNKNOWN_MEMBER_ID, FENCED_MEMBER_EPOCH, GROUP_ID_NOT_FOUND -> epoch = 0;
            default -> {}
        }
    }

    private byte decide(Hold hold) {
        long offset = hold.position.offset();
        if (!erratic.getAsBoolean()) {
            return Acknowledgement.ACCEPT;
        } else if (offset % 23 == 22) {
            return Acknowledgement.RELEASE; // Until it is given up.
        } else if (offset % 150 == 5 && world.chance(0.99)) {
            return Acknowledgement.RENEW; // Until the window is full.
        }
        return world.chance(0.85)
                ? Acknowledgement.ACCEPT
                : world.oneOf(List.of(Acknowledgement.RELEASE, Acknowledgement.REJECT, Acknowledgement.RENEW));
    }

    private final class Session {
        private final SimulatedBroker broker;
        private final List<Hold> held = new ArrayList<>();
        private List<PartitionRef> partitions = List.of();
        private Peer peer;
        private int nextEpoch;
        private boolean fetchedLast;

        Session(SimulatedBroker broker) {
            this.broker = broker;
        }

        void work() {
            List<PartitionRef> led = assigned.stream().filter(this::isLedHere).toList();
            if (!led.equals(partitions)) {
                close();
                partitions = led;
            }
            if (erratic.getAsBoolean() && !held.isEmpty() && world.chance(0.01)) {
                vanish(world.chance(0.5));
                var unused = new SimulatedShareMember(cluster, erratic);
            } else if (partitions.isEmpty()) {
                process.schedule(100, this::work);
            } else {
                send();
            }
        }

        void close() {
            Peer closing = peer;
            peer = null;
            nextEpoch = 0;
            held.clear();
            if (closing != null) {
                closing.close();
            }
        }

        private boolean isLedHere(PartitionRef ref) {
            PartitionInfo known = broker.image().partition(TOPIC, ref.index());
            return known != null && known.leader() == broker.id;
        }

        private void send() {
            Map<Hold, Byte> decisions = new LinkedHashMap<>();
            if (fetchedLast) {
                held.stream()
                        .sorted(Comparator.comparingLong(hold -> hold.position.offset()))
                        .forEach(hold -> decisions.put(hold, decide(hold)));
            }
            decisions.forEach(ledger::onAcknowledging);
            long askedMs = world.nowMs();
            Object term = broker.term();
            if (peer == null) {
                peer = cluster.network.dial(process, FakeNetwork.endpointOf(broker.id));
            }
            peer.send(Apis.SHARE_FETCH, Apis.SHARE_FETCH.latestVersion(), requestWith(decisions), TIMEOUT_MS)
                    .onComplete(outcome -> {
                        if (outcome.failed()
                                || outcome.result().errorCode() != 0
                                || !take(outcome.result(), decisions, askedMs, term)) {
                            close();
                        }
                        boolean stalls = erratic.getAsBoolean() && !held.isEmpty() && world.chance(0.02);
                        process.schedule(world.between(1, stalls ? 2 * ShareLedger.LOCK_MS : 60), this::work);
                    });
        }

        private ShareFetchRequestData requestWith(Map<Hold, Byte> decisions) {
            var request = new ShareFetchRequestData()
                    .setGroupId(GROUP)
                    .setMemberId(id)
                    .setShareSessionEpoch(nextEpoch);
            if (nextEpoch++ == 0) {
                partitions.forEach(ref -> partitionIn(request, ref));
            }
            decisions.forEach((hold, type) -> partitionIn(request, hold.position.partition())
                    .acknowledgementBatches()
                    .add(new AcknowledgementBatch()
                            .setFirstOffset(hold.position.offset())
                            .setLastOffset(hold.position.offset())
                            .setAcknowledgeTypes(List.of(type))));
            // A response that waits for its acknowledgements may die with its broker, and hide an attempt from the
            // ledger. Only a dead letter then shows that the attempts were used up.
            boolean renews = decisions.containsValue(Acknowledgement.RENEW);
            fetchedLast = decisions.isEmpty() || (!renews && ledger.hasDeadLetterTopic);
            return !fetchedLast
                    ? request.setIsRenewAck(renews).setMaxBytes(0)
                    : request.setMaxWaitMs(world.chance(0.1) ? 0 : 300)
                            .setMinBytes(world.chance(0.1) ? 3 * SingleRecordBatch.SIZE_BYTES : 1)
                            .setMaxRecords(world.between(1, 30))
                            .setBatchSize(10)
                            .setShareAcquireMode((byte) world.between(0, 1));
        }

        /** Returns false after an error that ends the session. */
        private boolean take(ShareFetchResponseData response, Map<Hold, Byte> decisions, long askedMs, Object term) {
            held.forEach(hold -> ledger.onSessionAlive(hold, askedMs, broker.term()));
            decisions.forEach((hold, type) -> {
                PartitionRef ref = hold.position.partition();
                boolean confirmed = response.responses().find(ref.topicId()).partitions().stream()
                        .anyMatch(each -> each.partitionIndex() == ref.index() && each.acknowledgeErrorCode() == 0);
                if (confirmed) {
                    ledger.onConfirmed(hold, type, askedMs);
                }
                if (!confirmed || type != Acknowledgement.RENEW) {
                    held.remove(hold);
                }
            });
            ShareLedger.forEachAcquired(response, (position, attempt) -> {
                var hold = new Hold(position, id, term, askedMs, world.nowMs());
                held.removeIf(expired -> expired.position.equals(position));
                held.add(hold);
                ledger.onReceived(hold, askedMs);
            });
            return response.responses().stream()
                    .flatMap(topic -> topic.partitions().stream())
                    .allMatch(partition -> partition.errorCode() == 0);
        }
    }

    static FetchPartition partitionIn(ShareFetchRequestData request, PartitionRef ref) {
        if (request.topics().find(ref.topicId()) == null) {
            request.topics().add(new FetchTopic().setTopicId(ref.topicId()));
        }
        var partitions = request.topics().find(ref.topicId()).partitions();
        if (partitions.find(ref.index()) == null) {
            partitions.add(new FetchPartition().setPartitionIndex(ref.index()));
        }
        return partitions.find(ref.index());
    }
}
