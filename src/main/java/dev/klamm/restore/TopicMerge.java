package dev.klamm.restore;

import dev.klamm.log.dir.LogInventory;
import dev.klamm.zookeeper.znode.TopicZnode;
import dev.klamm.zookeeper.znode.TopicZnode.Replicas;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.kafka.common.Uuid;

/**
 * Decides what one topic name stands for after a restore, from the copy's znode and the logs of that name. No I/O.
 *
 * @param reported the brokers that take part
 * @param ahead those of them whose disks are later than the copy, so that a log which they lack was removed
 * @param remotePartitions by topic id, the partitions that have records in the remote tier
 */
record TopicMerge(
        Set<Integer> reported,
        Set<Integer> ahead,
        boolean isCopyOutdated,
        Function<Uuid, Set<Integer>> remotePartitions) {
    /** The controller brings a growing partition back to this many replicas, unless the brokers set another default. */
    private static final int DEFAULT_FACTOR = 3;

    /** A log, and the broker that has it. */
    record Held(int brokerId, LogInventory.Entry log) {}

    /**
     * A partition's logs.
     *
     * @param favoured those that have reached the latest leader epoch, whose leader had every committed record
     */
    record Logs(int leaderEpoch, List<Integer> favoured) {}

    /** {@code isCopied} says whether this is the topic that the copy has, so that the copy's settings are its own. */
    record Topic(TopicZnode znode, Map<Integer, Logs> logs, boolean isCopied) {}

    /** Empty if the topic was deleted after the copy was taken. */
    Optional<Topic> merge(Optional<TopicZnode> copied, List<Held> named) {
        Uuid id = chooseId(copied, named);
        Optional<TopicZnode> known = copied.filter(topic -> mayBeOf(id, topic.id()));
        Map<Integer, List<Held>> held = named.stream()
                .filter(each -> mayBeOf(id, each.log().topicId()))
                .sorted(Comparator.comparingInt(Held::brokerId))
                .collect(Collectors.groupingBy(each -> each.log().partition()));
        Set<Integer> remote = remotePartitions.apply(id);
        if (held.isEmpty() && remote.isEmpty() && known.map(this::wouldHaveLogs).orElse(true)) {
            return Optional.empty();
        }
        Map<Integer, Replicas> assigned =
                known.<Map<Integer, Replicas>>map(TopicZnode::partitions).orElse(Map.of());
        SortedMap<Integer, Replicas> partitions = new TreeMap<>(assigned);
        Set<Integer> growing = new HashSet<>(known.map(TopicZnode::growing).orElse(Set.of()));
        held.forEach((index, logs) -> {
            List<Integer> holders =
                    new ArrayList<>(logs.stream().map(Held::brokerId).toList());
            Collections.rotate(holders, -index); // Spreads the preferred leaders of a topic that the copy lacks.
            Replicas before = assigned.getOrDefault(index, Replicas.of(List.of()));
            Replicas after = replicasOf(before, holders);
            partitions.put(index, after);
            if (after.all().size() < DEFAULT_FACTOR && before.target().size() >= DEFAULT_FACTOR) {
                growing.add(index);
            }
        });
        if (partitions.isEmpty()) {
            return Optional.empty();
        }
        // Keys are spread by the number of partitions, so one whose logs are all lost must exist all the same.
        int last = remote.stream().reduce(partitions.lastKey(), Math::max);
        Replicas ofFirst = Replicas.of(partitions.values().iterator().next().target());
        Map<Integer, Logs> logs = new HashMap<>();
        for (int index = 0; index <= last; index++) {
            Replicas replicas = partitions.computeIfAbsent(index, unassigned -> ofFirst);
            logs.put(index, logsOf(replicas, held.getOrDefault(index, List.of())));
        }
        return Optional.of(new Topic(new TopicZnode(id, partitions, growing), logs, known.isPresent()));
    }

    /**
     * A name is used again only once every replica of its earlier topic is deleted. So the copy's topic stands unless
     * disks that are later than the copy have another, and none of those still has it. Disks cannot always show
     * that they are later, so an outdated copy's topic also gives way if no broker has a log of it. The loser's logs
     * are set aside.
     */
    private Uuid chooseId(Optional<TopicZnode> copied, List<Held> named) {
        Map<Uuid, List<Held>> byId = new TreeMap<>();
        copied.ifPresent(topic -> byId.put(topic.id(), new ArrayList<>()));
        named.forEach(each -> byId.computeIfAbsent(each.log().topicId(), first -> new ArrayList<>())
                .add(each));
        byId.remove(Uuid.ZERO_UUID);
        Uuid copiedId = copied.map(TopicZnode::id).orElse(Uuid.ZERO_UUID);
        boolean copiedMayStand = !isCopyOutdated
                || copied.filter(topic -> mayHaveLog(topic, named)).isPresent();
        return byId.entrySet().stream()
                .max(Comparator.comparing((Map.Entry<Uuid, List<Held>> each) ->
                                each.getValue().stream().anyMatch(log -> ahead.contains(log.brokerId())))
                        .thenComparing(each -> copiedMayStand && each.getKey().equals(copiedId))
                        .thenComparingInt(each -> each.getValue().size()))
                .map(Map.Entry::getKey)
                .orElse(Uuid.ZERO_UUID);
    }

    /** A replica may have a log of the topic if its broker is missing, or if its log is damaged and shows no id. */
    private boolean mayHaveLog(TopicZnode topic, List<Held> named) {
        Set<Integer> replicas = new HashSet<>();
        topic.partitions().values().forEach(each -> replicas.addAll(each.all()));
        return !reported.containsAll(replicas)
                || named.stream()
                        .anyMatch(each -> replicas.contains(each.brokerId())
                                ? mayBeOf(topic.id(), each.log().topicId())
                                : topic.id().equals(each.log().topicId()));
    }

    /** Whether a topic that still existed would have a log on a broker that has reported. */
    private boolean wouldHaveLogs(TopicZnode topic) {
        return topic.partitions().values().stream().allMatch(replicas -> ahead.containsAll(replicas.all()));
    }

    /**
     * Every broker that has a log is a replica. One that the copy does not name takes the place of one that has none.
     * A broker that has none and is not replaced stays and copies the log, unless it is gone or was part of a move.
     */
    private Replicas replicasOf(Replicas copied, List<Integer> holders) {
        Deque<Integer> newcomers = new ArrayDeque<>(holders);
        newcomers.removeAll(copied.all());
        List<Integer> replicas = new ArrayList<>();
        for (Integer id : copied.all()) {
            if (holders.contains(id)) {
                replicas.add(id);
            } else if (!newcomers.isEmpty()) {
                replicas.add(newcomers.remove());
            } else if (reported.contains(id)
                    && !copied.adding().contains(id)
                    && !copied.removing().contains(id)) {
                replicas.add(id);
            }
        }
        replicas.addAll(newcomers);
        return replicas.equals(copied.all()) ? copied : Replicas.of(replicas);
    }

    /** A damaged log may be the latest, so it is favoured too. */
    private static Logs logsOf(Replicas replicas, List<Held> held) {
        int latest =
                held.stream().mapToInt(each -> each.log().leaderEpoch()).max().orElse(-1);
        List<Integer> favoured = held.stream()
                .filter(each -> each.log().leaderEpoch() == latest || each.log().damaged())
                .map(Held::brokerId)
                .toList();
        return new Logs(latest, held.isEmpty() ? replicas.all() : favoured);
    }

    /** What Kafka wrote without an id belongs to whichever topic has the name. */
    static boolean mayBeOf(Uuid topicId, Uuid found) {
        return found.equals(topicId) || found.equals(Uuid.ZERO_UUID);
    }
}
