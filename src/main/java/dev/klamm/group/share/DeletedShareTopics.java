package dev.klamm.group.share;

import dev.klamm.group.assignor.AssignableTopics;
import dev.klamm.group.common.GroupContext;
import dev.klamm.group.common.TopicRegistry;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.kafka.common.Uuid;

/**
 * Makes a share group forget deleted topics, whose state the share coordinators remove by themselves. This broker's
 * metadata may be stale, so only the {@link TopicRegistry} decides. Its answer is used at the next check, so that the
 * group does not change from a callback, when it may be being deleted.
 */
final class DeletedShareTopics {
    private final GroupContext context;
    private final ShareTopics topics;

    /** For the id of each deleted topic, the id that its name had since, or {@link TopicRegistry#DELETED}. */
    private Map<Uuid, Uuid> successors = Map.of();

    DeletedShareTopics(GroupContext context, ShareTopics topics) {
        this.context = context;
        this.topics = topics;
    }

    /** A topic stays if it would make a successor start at offset 0: one that exists, or one that the group awaits. */
    void check(Predicate<String> isAwaited) {
        AssignableTopics cluster = context.topics().get();
        List<ShareTopic> doubtful = new ArrayList<>();
        for (ShareTopic topic : List.copyOf(topics.all())) {
            Uuid successor = successors.get(topic.id());
            Uuid present = cluster.idOf(topic.name());
            boolean isNeeded = successor == null
                    || (successor.equals(TopicRegistry.DELETED)
                            ? present != null || isAwaited.test(topic.name())
                            : topics.find(successor) == null);
            if (!isNeeded) {
                topics.forget(topic.id());
            } else if (!topic.id().equals(present)) {
                doubtful.add(topic);
            }
        }
        successors = Map.of();
        if (!doubtful.isEmpty()) {
            Set<String> names = doubtful.stream().map(ShareTopic::name).collect(Collectors.toSet());
            context.registry().idsOf(names).onSuccess(ids -> onAnswer(doubtful, ids));
        }
    }

    private void onAnswer(List<ShareTopic> doubtful, Map<String, Uuid> ids) {
        Map<Uuid, Uuid> found = new TreeMap<>();
        for (ShareTopic topic : doubtful) {
            Uuid present = ids.getOrDefault(topic.name(), topic.id());
            if (!present.equals(topic.id())) {
                found.put(topic.id(), present);
            }
        }
        successors = found;
    }
}
