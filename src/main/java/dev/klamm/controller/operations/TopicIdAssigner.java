package dev.klamm.controller.operations;

import dev.klamm.controller.mirror.FencedWriter;
import dev.klamm.controller.mirror.MirroredTopic;
import dev.klamm.controller.mirror.ZooKeeperMirror;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.kafka.common.Uuid;

/** Gives an id to each topic that was written without one, by hand or by a Kafka older than 2.8. */
public record TopicIdAssigner(ZooKeeperMirror mirror, FencedWriter writer, Supplier<Uuid> randomIds) {
    public Future<Void> assignMissing() {
        List<FencedWriter.Unit> units = new ArrayList<>();
        for (MirroredTopic topic : mirror.topics()) {
            if (!topic.isDeleting() && !topic.isUnreadable() && !topic.hasStoredId()) {
                Uuid id = topic.id().equals(Uuid.ZERO_UUID) ? randomIds.get() : topic.id();
                units.add(new FencedWriter.Unit(
                        List.of(topic.rewrite(id, Map.of(), topic.growing())),
                        () -> mirror.onRewritten(topic, id, topic.growing()),
                        () -> mirror.markStale(topic.name())));
            }
        }
        return writer.write(units);
    }
}
