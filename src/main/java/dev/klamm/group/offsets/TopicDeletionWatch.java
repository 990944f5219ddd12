package dev.klamm.group.offsets;

import dev.klamm.metadata.ClusterImage;
import dev.klamm.metadata.TopicInfo;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.common.Uuid;

/** Reports the topics that are gone from one cluster image to the next, or recreated, with the ids that they had. */
public final class TopicDeletionWatch implements Consumer<ClusterImage> {
    private final Consumer<Map<String, Uuid>> listener;
    private ClusterImage previous;

    public TopicDeletionWatch(ClusterImage initial, Consumer<Map<String, Uuid>> listener) {
        this.previous = initial;
        this.listener = listener;
    }

    @Override
    public void accept(ClusterImage image) {
        Map<String, Uuid> deleted = new HashMap<>();
        for (TopicInfo before : previous.topics()) {
            TopicInfo after = image.topic(before.name());
            if (after == null || !(before.id().equals(after.id()) || before.id().equals(Uuid.ZERO_UUID))) {
                deleted.put(before.name(), before.id());
            }
        }
        previous = image;
        if (!deleted.isEmpty()) {
            listener.accept(deleted);
        }
    }
}
