package dev.klamm.controller;

import dev.klamm.metadata.BrokerIdentity;
import java.util.Collection;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The registered brokers, each with what the controller has learnt about it in this term. */
final class LiveBrokers implements Cluster.Listener {
    private static final Logger LOG = LoggerFactory.getLogger(LiveBrokers.class);

    private final Consumer<ClusterEvent> events;
    private final Map<Integer, Broker> byId = new TreeMap<>();

    LiveBrokers(Consumer<ClusterEvent> events) {
        this.events = events;
    }

    /** In the order of their ids. */
    Collection<Broker> all() {
        return Collections.unmodifiableCollection(byId.values());
    }

    @Nullable
    Broker get(int id) {
        return byId.get(id);
    }

    /** The broker, if this is its current epoch. A request with epoch -1 names no incarnation in particular. */
    @Nullable
    Broker get(int id, long epoch) {
        Broker broker = byId.get(id);
        return broker != null && (epoch == BrokerIdentity.NO_EPOCH || epoch == broker.epoch()) ? broker : null;
    }

    /** False once this incarnation has left, even if the broker has registered again. */
    boolean contains(Broker broker) {
        return byId.get(broker.id()) == broker;
    }

    ReplicaState stateOf(Partition partition, int brokerId) {
        Broker broker = byId.get(brokerId);
        return broker == null ? ReplicaState.OFFLINE : broker.stateOf(partition);
    }

    boolean hasRunningReplica(Partition partition) {
        return partition.replicas().all().stream()
                .anyMatch(id -> stateOf(partition, id).staysInSync());
    }

    /** Makes these the live brokers. Those whose epoch is unchanged keep what is known about them. */
    void onRegistrations(Collection<Registration> registrations) {
        Map<Integer, Broker> before = new TreeMap<>(byId);
        byId.clear();
        for (Registration registration : registrations) {
            Broker known = before.get(registration.id());
            byId.put(
                    registration.id(),
                    known != null && known.epoch() == registration.epoch() ? known : new Broker(registration));
        }
        before.forEach((id, broker) -> {
            if (!contains(broker)) {
                LOG.info("Broker {} has left the cluster.", id);
                events.accept(new ClusterEvent.BrokerLeft(id));
            }
        });
        byId.forEach((id, broker) -> {
            if (before.get(id) != broker) {
                events.accept(new ClusterEvent.BrokerJoined(id));
            }
        });
    }

    @Override
    public void onTopicRemoved(Topic topic, boolean wasDeleting) {
        byId.values().forEach(broker -> broker.onTopicRemoved(topic));
    }
}
