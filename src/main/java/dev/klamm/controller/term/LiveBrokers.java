package dev.klamm.controller.term;

import dev.klamm.controller.mirror.MirroredPartition;
import dev.klamm.controller.mirror.MirroredTopic;
import dev.klamm.controller.mirror.RegisteredBroker;
import dev.klamm.controller.mirror.ZooKeeperMirror;
import dev.klamm.controller.rules.ReplicaState;
import dev.klamm.metadata.BrokerIdentity;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The registered brokers, each with what the controller has learnt about it in this term. */
public final class LiveBrokers implements ZooKeeperMirror.Listener {
    private static final Logger LOG = LoggerFactory.getLogger(LiveBrokers.class);

    private final Consumer<ClusterEvent> events;
    private final Map<Integer, LiveBroker> byId = new TreeMap<>();
    private boolean firstRead = true;

    public LiveBrokers(Consumer<ClusterEvent> events) {
        this.events = events;
    }

    /** In the order of their ids. */
    public Collection<LiveBroker> all() {
        return Collections.unmodifiableCollection(byId.values());
    }

    public @Nullable LiveBroker get(int id) {
        return byId.get(id);
    }

    /** The broker, if this is its current epoch. A request with epoch -1 names no incarnation in particular. */
    public @Nullable LiveBroker get(int id, long epoch) {
        LiveBroker broker = byId.get(id);
        return broker != null && (epoch == BrokerIdentity.NO_EPOCH || epoch == broker.epoch()) ? broker : null;
    }

    /** False once this incarnation has left, even if the broker has registered again. */
    public boolean contains(LiveBroker broker) {
        return byId.get(broker.id()) == broker;
    }

    public ReplicaState stateOf(MirroredPartition partition, int brokerId) {
        LiveBroker broker = byId.get(brokerId);
        return broker == null ? ReplicaState.OFFLINE : broker.stateOf(partition);
    }

    public boolean hasRunningReplica(MirroredPartition partition) {
        return partition.replicas().all().stream()
                .anyMatch(id -> stateOf(partition, id).staysInSync());
    }

    /** Makes these the live brokers. Those whose epoch is unchanged keep what is known about them. */
    public void onRegistrations(Collection<RegisteredBroker> registrations) {
        Map<Integer, LiveBroker> before = new TreeMap<>(byId);
        byId.clear();
        for (RegisteredBroker registration : registrations) {
            LiveBroker known = before.get(registration.id());
            byId.put(
                    registration.id(),
                    known != null && known.epoch() == registration.epoch() ? known : new LiveBroker(registration));
        }
        if (firstRead) {
            firstRead = false;
            events.accept(new ClusterEvent.BrokersFound(List.copyOf(byId.keySet())));
            return;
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
    public void onTopicRemoved(MirroredTopic topic, boolean wasDeleting) {
        byId.values().forEach(broker -> broker.onTopicRemoved(topic));
    }
}
