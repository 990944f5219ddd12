package dev.klamm.group;

import dev.klamm.metadata.ClusterImage;
import dev.klamm.metadata.TopicInfo;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.common.Uuid;

/** Notices, from one image of the cluster to the next, which topics are gone. A new id under an old name counts. */
final class DeletedTopics implements Consumer<ClusterImage> {
    private final Consumer<Set<String>> listener;
    private ClusterImage previous;

    DeletedTopics(ClusterImage initial, Consumer<Set<String>> listener) {
        this.previous = initial;
        this.listener = listener;
    }

    @Override
    public void accept(ClusterImage image) {
        Set<String> deleted = new HashSet<>();
        for (TopicInfo before : previous.topics()) {
            TopicInfo after = image.topic(before.name());
            if (after == null || !(before.id().equals(after.id()) || before.id().equals(Uuid.ZERO_UUID))) {
                deleted.add(before.name());
            }
        }
        previous = image;
        if (!deleted.isEmpty()) {
            listener.accept(deleted);
        }
    }
}
