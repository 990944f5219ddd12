package dev.klamm.metadata;

import static java.util.Comparator.comparingInt;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Chooses brokers for replicas, the preferred leader first. It is deterministic and counts its own choices, so that
 * many small topics are spread as evenly as one large one. Not thread-safe.
 *
 * <p>In order of priority: a partition's replicas are in different racks; each topic is spread evenly, so that a new
 * and empty broker does not get all of it; the cluster as a whole is even; and the partitions of one leader have
 * different second replicas, so that its failure does not double the load of one other broker.
 */
public final class ReplicaPlacement {
    /** Spreads each topic first, and the total only among brokers that have equal shares of it. */
    private static final Comparator<Load> FEWEST_REPLICAS =
            comparingInt((Load load) -> load.topicReplicas).thenComparingInt(load -> load.replicas);

    private static final Comparator<Load> FEWEST_LEADERS =
            comparingInt((Load load) -> load.topicLeaders).thenComparingInt(load -> load.leaders);

    private final Map<Integer, Load> loads = new TreeMap<>();

    /** Starts from the replica lists of the partitions that exist. */
    public ReplicaPlacement(Collection<BrokerInfo> brokers, Iterable<List<Integer>> existing) {
        brokers.forEach(broker -> loads.put(broker.id(), new Load(broker.id(), broker.rack())));
        existing.forEach(this::addExisting);
    }

    /** The replicas of each partition of a new topic. The factor must not exceed the number of brokers. */
    public List<List<Integer>> place(int partitions, int replicationFactor) {
        if (replicationFactor < 1 || replicationFactor > loads.size()) {
            throw new IllegalArgumentException(replicationFactor + " replicas do not fit " + loads.size() + " brokers");
        }
        beginTopic();
        List<List<Integer>> assignment = new ArrayList<>(partitions);
        for (int partition = 0; partition < partitions; partition++) {
            List<Integer> replicas = new ArrayList<>();
            replicas.add(Collections.min(loads.values(), FEWEST_REPLICAS.thenComparing(FEWEST_LEADERS)).id);
            addFollowers(replicas, replicationFactor);
            Load leader = replicas.stream().map(loads::get).min(FEWEST_LEADERS).orElseThrow();
            replicas.sort(comparingInt(id -> id == leader.id ? -1 : leader.timesBackedUpBy(id)));
            addExisting(replicas);
            assignment.add(List.copyOf(replicas));
        }
        return assignment;
    }

    /** Appends brokers to an existing partition until it has the factor, or one replica on each broker. */
    public List<Integer> grow(List<Integer> replicas, int replicationFactor) {
        beginTopic();
        List<Integer> grown = new ArrayList<>(replicas);
        addFollowers(grown, replicationFactor);
        grown.subList(replicas.size(), grown.size()).forEach(this::countReplica);
        return List.copyOf(grown);
    }

    /** Adds a partition's replicas to the brokers' load. {@link #place} adds its own results. */
    public void addExisting(List<Integer> replicas) {
        replicas.forEach(this::countReplica);
        Load leader = replicas.isEmpty() ? null : loads.get(replicas.get(0));
        if (leader != null) {
            leader.leaders++;
            leader.topicLeaders++;
            if (replicas.size() > 1) {
                leader.successors.merge(replicas.get(1), 1, Integer::sum);
            }
        }
    }

    private void countReplica(int brokerId) {
        Load load = loads.get(brokerId);
        if (load != null) {
            load.replicas++;
            load.topicReplicas++;
        }
    }

    private void beginTopic() {
        for (Load load : loads.values()) {
            load.topicLeaders = 0;
            load.topicReplicas = 0;
        }
    }

    /** Of two equally loaded brokers, picks the one that leads more, leaving the other to lead the next partition. */
    private void addFollowers(List<Integer> replicas, int replicationFactor) {
        Load first = replicas.isEmpty() ? null : loads.get(replicas.get(0));
        Comparator<Load> order = comparingInt((Load load) -> replicasInSameRack(load, replicas))
                .thenComparing(FEWEST_REPLICAS)
                .thenComparing(FEWEST_LEADERS.reversed())
                .thenComparingInt(load -> first == null ? 0 : first.timesBackedUpBy(load.id));
        List<Load> candidates = new ArrayList<>(loads.values());
        candidates.removeIf(load -> replicas.contains(load.id));
        while (replicas.size() < replicationFactor && !candidates.isEmpty()) {
            Load follower = Collections.min(candidates, order);
            candidates.remove(follower);
            replicas.add(follower.id);
        }
    }

    /** How many of the replicas are in the candidate's rack. A broker with no rack counts as a rack of its own. */
    private int replicasInSameRack(Load candidate, List<Integer> replicas) {
        int count = 0;
        for (int id : replicas) {
            Load replica = loads.get(id);
            if (replica != null && replica.rack != null && replica.rack.equals(candidate.rack)) {
                count++;
            }
        }
        return count;
    }

    private static final class Load {
        final int id;
        final @Nullable String rack;
        /** For the partitions that this broker leads, how often each other broker is the second replica. */
        final Map<Integer, Integer> successors = new HashMap<>();

        int leaders;
        int replicas;
        int topicLeaders;
        int topicReplicas;

        Load(int id, @Nullable String rack) {
            this.id = id;
            this.rack = rack;
        }

        int timesBackedUpBy(int brokerId) {
            return successors.getOrDefault(brokerId, 0);
        }
    }
}
