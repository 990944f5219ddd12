package dev.klamm.group;

import static java.util.stream.Collectors.toSet;

import dev.klamm.coordinator.CoordinatorTimers;
import dev.klamm.coordinator.Now;
import dev.klamm.group.common.CommittedOffset;
import dev.klamm.group.common.GroupContext;
import dev.klamm.group.common.TopicRegistry;
import dev.klamm.loop.Backoff;
import io.vertx.core.Future;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * Deletes one shard's offsets of deleted topics, and adds the topic id to offsets that have none. If an offset's id
 * differs from the one in this broker's metadata, either may be stale, so only the {@link TopicRegistry} decides.
 */
final class OffsetReconciler {
    static final long FIRST_RETRY_MS = 1000;
    private static final long LONGEST_RETRY_MS = 60_000;
    /** Bounds the writes queued after taking over from Kafka 3.9, whose offsets have no topic id. */
    private static final int MAX_REWRITES_PER_ROUND = 10_000;

    /** A topic's name, and the id that an offset was stored with. */
    private record TopicRef(String name, Uuid id) {}

    private final GroupContext context;
    private final Collection<Group> groups;
    private final CoordinatorTimers.ShardTimer retry;
    private final Set<String> topicsToRetry = new HashSet<>();
    private final Backoff backoff = new Backoff(FIRST_RETRY_MS, LONGEST_RETRY_MS);
    private boolean unloaded;

    /** {@code groups} is a live view. */
    OffsetReconciler(GroupContext context, Collection<Group> groups) {
        this.context = context;
        this.groups = groups;
        this.retry = context.timers().create(now -> reconcile(Set.copyOf(topicsToRetry)::contains, now));
    }

    void reconcileAll(Now now) {
        backoff.reset();
        reconcile(topic -> true, now);
    }

    /** {@code oldIds} are the ids that the topics had until they left this broker's metadata. */
    void onTopicsDeleted(Map<String, Uuid> oldIds, Now now) {
        for (Group group : groups) {
            group.offsets()
                    .replace(
                            oldIds::containsKey,
                            (topic, offset) -> offset.hasTopicId()
                                    ? offset
                                    : offset.withTopicId(oldIds.getOrDefault(topic, Uuid.ZERO_UUID)));
        }
        topicsToRetry.addAll(oldIds.keySet());
        backoff.reset();
        reconcile(Set.copyOf(topicsToRetry)::contains, now);
        // A commit that was checked against the earlier metadata may still arrive, so check again later.
        topicsToRetry.addAll(oldIds.keySet());
        retry.set(now, FIRST_RETRY_MS);
    }

    /** Completes once each offset is confirmed to be of the current topic, or hidden. Null if none needs a lookup. */
    @Nullable
    Future<?> verify(Map<TopicPartition, CommittedOffset> offsets) {
        boolean trustMetadata = !context.registry().isMetadataPossiblyStale();
        Set<TopicRef> unverified = new HashSet<>();
        offsets.forEach((partition, offset) -> {
            Uuid known = context.topics().get().idOf(partition.topic());
            boolean matches = known != null && (!offset.hasTopicId() || known.equals(offset.topicId()));
            if (!offset.equals(CommittedOffset.NONE) && !(trustMetadata && matches)) {
                unverified.add(new TopicRef(partition.topic(), offset.topicId()));
            }
        });
        return unverified.isEmpty() ? null : lookUpAndDeleteStale(unverified);
    }

    void onUnloaded() {
        unloaded = true;
    }

    /** A pass that finds a mismatch schedules another, which checks whether its writes succeeded. */
    private void reconcile(Predicate<String> topics, Now now) {
        Set<TopicRef> mismatched = new HashSet<>();
        for (Group group : groups) {
            group.offsets().forEach(topics, (topic, offset) -> {
                if (!offset.topicId().equals(context.topics().get().idOf(topic))) {
                    mismatched.add(new TopicRef(topic, offset.topicId()));
                }
            });
        }
        topicsToRetry.clear();
        topicsToRetry.addAll(namesOf(mismatched));
        if (!mismatched.isEmpty()) {
            retry.set(now, backoff.nextMs());
            lookUpAndDeleteStale(mismatched).onSuccess(this::storeTopicIds);
        }
    }

    /** Applies the result only to the ids that were asked about: an offset committed since may have a newer id. */
    private Future<Map<String, Uuid>> lookUpAndDeleteStale(Set<TopicRef> asked) {
        Set<String> names = namesOf(asked);
        return context.registry().idsOf(names).compose(ids -> {
            if (unloaded) {
                return Future.failedFuture("The shard was unloaded");
            }
            Set<TopicRef> deleted =
                    asked.stream().filter(topic -> isDeleted(topic, ids)).collect(toSet());
            if (!deleted.isEmpty()) {
                deleteOffsetsOf(deleted);
            }
            return Future.succeededFuture(ids);
        });
    }

    private void deleteOffsetsOf(Set<TopicRef> deleted) {
        Set<String> names = namesOf(deleted);
        for (Group group : List.copyOf(groups)) {
            group.offsets()
                    .replace(
                            names::contains,
                            (topic, offset) -> deleted.contains(new TopicRef(topic, offset.topicId()))
                                    ? offset.withTopicId(TopicRegistry.DELETED)
                                    : offset);
            group.dropOffsetsOfDeletedTopics(names);
        }
    }

    private void storeTopicIds(Map<String, Uuid> ids) {
        int left = MAX_REWRITES_PER_ROUND;
        for (Group group : groups) {
            if (left > 0 && !group.isDeleting()) {
                left -= group.offsets().storeTopicIds(ids, left);
            }
        }
    }

    private static boolean isDeleted(TopicRef topic, Map<String, Uuid> ids) {
        Uuid present = ids.get(topic.name());
        return present != null
                && (present.equals(TopicRegistry.DELETED)
                        || !(topic.id().equals(present) || topic.id().equals(Uuid.ZERO_UUID)));
    }

    private static Set<String> namesOf(Set<TopicRef> topics) {
        return topics.stream().map(TopicRef::name).collect(toSet());
    }
}
