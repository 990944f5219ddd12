package dev.klamm.group.share;

import dev.klamm.share.state.ShareState;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;

/**
 * The share partitions that one group has in one topic, and what it is about to do to their state. Immutable.
 *
 * @param firstNewIndex partitions from this one on were created after the group began to read the topic
 * @param initializing the partitions whose state is about to be replaced. None of them is in {@code initialized}.
 * @param deletingEpoch the state epoch with which all of its state is being deleted, or {@link #NOT_DELETING}
 */
record ShareTopic(
        Uuid id,
        String name,
        int firstNewIndex,
        SortedSet<Integer> initialized,
        SortedMap<Integer, Start> initializing,
        int deletingEpoch) {
    static final int NOT_DELETING = -1;

    private static final int TOPIC_BYTES = 300;
    private static final int PARTITION_BYTES = 60;

    /** The state that a partition is given. */
    record Start(int stateEpoch, long offset) {}

    static ShareTopic unread(Uuid id, String name, int firstNewIndex) {
        return new ShareTopic(id, name, firstNewIndex, new TreeSet<>(), new TreeMap<>(), NOT_DELETING);
    }

    boolean isDeleting() {
        return deletingEpoch != NOT_DELETING;
    }

    /** Whether the share coordinator has yet to confirm something. */
    boolean isPending() {
        return isDeleting() || !initializing.isEmpty();
    }

    boolean has(int index) {
        return initialized.contains(index) || initializing.containsKey(index);
    }

    /** The partitions that may have state. */
    List<Integer> indexes() {
        return Stream.concat(initialized.stream(), initializing.keySet().stream())
                .toList();
    }

    /** The partitions whose state is in place, and will stay. Only these may be assigned. */
    Set<Integer> ready() {
        return isDeleting() ? Set.of() : initialized;
    }

    /** A new partition starts at 0, since {@code latest} would skip what is produced before a member fetches. */
    long defaultOffset(int index) {
        return index < firstNewIndex ? ShareState.NO_OFFSET : 0;
    }

    ShareTopic withInitializing(Map<Integer, Start> starts) {
        var done = new TreeSet<>(initialized);
        var pending = new TreeMap<>(initializing);
        starts.keySet().forEach(done::remove);
        pending.putAll(starts);
        return new ShareTopic(id, name, firstNewIndex, done, pending, deletingEpoch);
    }

    ShareTopic withInitialized(Collection<Integer> indexes) {
        var done = new TreeSet<>(initialized);
        var pending = new TreeMap<>(initializing);
        done.addAll(indexes);
        indexes.forEach(pending::remove);
        return new ShareTopic(id, name, firstNewIndex, done, pending, deletingEpoch);
    }

    ShareTopic deleting(int stateEpoch) {
        return new ShareTopic(id, name, firstNewIndex, new TreeSet<>(indexes()), new TreeMap<>(), stateEpoch);
    }

    /** An estimate, for {@code max.groups.bytes}. */
    long heapBytes() {
        return TOPIC_BYTES + name.length() + (long) PARTITION_BYTES * (initialized.size() + initializing.size());
    }
}
