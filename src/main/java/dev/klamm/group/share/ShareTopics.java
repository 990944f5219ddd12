package dev.klamm.group.share;

import static java.util.Objects.requireNonNull;

import dev.klamm.capacity.ShardUsage;
import dev.klamm.group.assignor.AssignableTopics.Topic;
import dev.klamm.group.share.ShareTopic.Start;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * The topics in which one share group has state. They go by id, so that stale metadata cannot make the group forget a
 * topic and then initialize it again. The entry of a deleted topic stays while the group may read its name again, since
 * it shows that a successor must be read from its start.
 */
final class ShareTopics {
    /** Bounds the group's record, and its calls to the share coordinators. */
    static final int MAX_INITIALIZING = 10_000;

    private final SortedMap<Uuid, ShareTopic> byId = new TreeMap<>();
    private final Map<String, Set<Uuid>> idsByName = new HashMap<>();
    private final StateEpochs stateEpochs;
    private final ShardUsage heapUsage;
    private final Runnable onChanged;

    ShareTopics(StateEpochs stateEpochs, ShardUsage heapUsage, Runnable onChanged) {
        this.stateEpochs = stateEpochs;
        this.heapUsage = heapUsage;
        this.onChanged = onChanged;
    }

    Collection<ShareTopic> all() {
        return Collections.unmodifiableCollection(byId.values());
    }

    @Nullable
    ShareTopic find(Uuid id) {
        return byId.get(id);
    }

    /** More than one if the topic was recreated. */
    List<ShareTopic> named(String name) {
        return idsByName.getOrDefault(name, Set.of()).stream()
                .map(id -> requireNonNull(byId.get(id)))
                .toList();
    }

    List<ShareTopic> pending() {
        return byId.values().stream().filter(ShareTopic::isPending).toList();
    }

    /** Whether the topic has partitions for which the group has no state, and intends none yet. */
    boolean lacksPartitionsOf(Topic topic) {
        ShareTopic known = byId.get(topic.id());
        return known == null
                || (!known.isDeleting()
                        && IntStream.range(0, topic.partitionCount()).anyMatch(index -> !known.has(index)));
    }

    /** Notes the intention to initialize the partitions that the group lacks, as many as may be in flight. */
    void initializeMissing(List<Topic> topics) {
        long room = MAX_INITIALIZING
                - byId.values().stream()
                        .mapToLong(topic -> topic.initializing().size())
                        .sum();
        for (int i = 0; i < topics.size() && room > 0; i++) {
            Topic topic = topics.get(i);
            ShareTopic known = findOrNew(topic);
            Map<Integer, Long> offsets = IntStream.range(0, topic.partitionCount())
                    .filter(index -> !known.has(index))
                    .limit(room)
                    .boxed()
                    .collect(Collectors.toMap(index -> index, known::defaultOffset));
            initialize(topic, offsets);
            room -= offsets.size();
        }
    }

    /** Notes the intention to give these partitions a fresh state. The topic's state must not be being deleted. */
    void initialize(Topic topic, Map<Integer, Long> startOffsets) {
        int stateEpoch = stateEpochs.next();
        Map<Integer, Start> starts = new TreeMap<>();
        startOffsets.forEach((index, offset) -> starts.put(index, new Start(stateEpoch, offset)));
        put(findOrNew(topic).withInitializing(starts));
    }

    /** Notes the intention to delete the topic's state. */
    void delete(ShareTopic topic) {
        put(topic.deleting(stateEpochs.next()));
    }

    void onInitialized(Uuid id, List<Integer> indexes) {
        ShareTopic topic = byId.get(id);
        if (topic != null && !indexes.isEmpty()) {
            put(topic.withInitialized(indexes));
        }
    }

    void forget(Uuid id) {
        if (remove(id)) {
            onChanged.run();
        }
    }

    Map<Uuid, ShareTopic> snapshot() {
        return new TreeMap<>(byId);
    }

    void restore(Map<Uuid, ShareTopic> stored) {
        List.copyOf(byId.keySet()).forEach(this::remove);
        stored.values().forEach(this::add);
    }

    private ShareTopic findOrNew(Topic topic) {
        boolean isRecreated = named(topic.name()).stream().anyMatch(earlier -> !earlier.isDeleting());
        return byId.getOrDefault(
                topic.id(), ShareTopic.unread(topic.id(), topic.name(), isRecreated ? 0 : topic.partitionCount()));
    }

    private void put(ShareTopic topic) {
        remove(topic.id());
        add(topic);
        onChanged.run();
    }

    private void add(ShareTopic topic) {
        byId.put(topic.id(), topic);
        idsByName.computeIfAbsent(topic.name(), name -> new TreeSet<>()).add(topic.id());
        heapUsage.add(topic.heapBytes());
    }

    private boolean remove(Uuid id) {
        ShareTopic topic = byId.remove(id);
        if (topic != null) {
            idsByName.computeIfPresent(topic.name(), (name, ids) -> ids.remove(id) && ids.isEmpty() ? null : ids);
            heapUsage.add(-topic.heapBytes());
        }
        return topic != null;
    }
}
