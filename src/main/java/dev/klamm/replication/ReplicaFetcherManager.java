package dev.klamm.replication;

import dev.klamm.loop.Loop;
import dev.klamm.metadata.Endpoint;
import dev.klamm.partition.BrokerContext;
import dev.klamm.partition.LogPosition;
import dev.klamm.partition.Partitions;
import dev.klamm.partition.RoleListener;
import dev.klamm.peer.Peer;
import dev.klamm.protocol.LeaderAndIsr;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;

/** Keeps one {@link ReplicaFetcher} per leader, for the partitions of one loop. Any thread may call it. */
public final class ReplicaFetcherManager implements RoleListener {
    private static final short PLAINTEXT = 0;

    private final Loop loop;
    private final BrokerContext broker;
    private final Partitions partitions;
    private final Function<Endpoint, Peer> connect;
    private final Predicate<TopicPartition> ownsPartition;

    private final Map<Integer, Endpoint> addresses = new HashMap<>();
    private final Map<Integer, ReplicaFetcher> fetchers = new LinkedHashMap<>();
    private final Map<TopicPartition, Integer> leaders = new HashMap<>();
    /** Partitions whose leader the controller named without an address, because it was not live just then. */
    private final Map<TopicPartition, FollowedPartition> awaitingLeaderAddress = new LinkedHashMap<>();

    public ReplicaFetcherManager(
            Loop loop,
            BrokerContext broker,
            Partitions partitions,
            Function<Endpoint, Peer> connect,
            Predicate<TopicPartition> ownsPartition) {
        this.loop = loop;
        this.broker = broker;
        this.partitions = partitions;
        this.connect = connect;
        this.ownsPartition = ownsPartition;
    }

    public void onLeaderAddresses(List<LeaderAndIsr.Leader> liveLeaders) {
        loop.execute(() -> {
            String listener = broker.config().interBrokerListenerName();
            for (LeaderAndIsr.Leader leader : liveLeaders) {
                var address = new Endpoint(listener, leader.host(), leader.port(), PLAINTEXT);
                Endpoint previous = addresses.put(leader.brokerId(), address);
                ReplicaFetcher fetcher = fetchers.get(leader.brokerId());
                if (fetcher != null && !address.equals(previous)) {
                    fetcher.reconnect();
                }
            }
            awaitingLeaderAddress.values().removeIf(this::tryToFetch);
        });
    }

    @Override
    public void onFollower(TopicPartition partition, Uuid topicId, int leader, int leaderEpoch, LogPosition position) {
        if (ownsPartition.test(partition)) {
            loop.execute(() -> {
                if (!Objects.equals(leaders.get(partition), leader)) {
                    drop(partition);
                }
                leaders.put(partition, leader);
                var followed = new FollowedPartition(partition, topicId, leaderEpoch, position);
                if (!tryToFetch(followed)) {
                    awaitingLeaderAddress.put(partition, followed);
                }
            });
        }
    }

    @Override
    public void onLeader(TopicPartition partition, int leaderEpoch) {
        onStopped(partition);
    }

    @Override
    public void onStopped(TopicPartition partition) {
        if (ownsPartition.test(partition)) {
            loop.execute(() -> drop(partition));
        }
    }

    /** To be called on the fetchers' loop. */
    void close() {
        List.copyOf(leaders.keySet()).forEach(this::drop);
    }

    private boolean tryToFetch(FollowedPartition followed) {
        Integer leader = leaders.get(followed.partition);
        if (leader == null || !addresses.containsKey(leader)) {
            return false;
        }
        Supplier<Peer> dial = () -> connect.apply(Objects.requireNonNull(addresses.get(leader)));
        fetchers.computeIfAbsent(leader, id -> new ReplicaFetcher(id, loop, broker, partitions, dial))
                .add(followed);
        return true;
    }

    private void drop(TopicPartition partition) {
        awaitingLeaderAddress.remove(partition);
        Integer leader = leaders.remove(partition);
        ReplicaFetcher fetcher = leader == null ? null : fetchers.get(leader);
        if (fetcher != null) {
            fetcher.remove(partition);
            if (fetcher.isEmpty()) {
                fetchers.remove(leader);
                fetcher.close();
            }
        }
    }
}
