package dev.klamm.controller;

import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.kafka.common.Uuid;

/** Gives an id to each topic that was written without one, by hand or by a Kafka older than 2.8. */
record TopicIds(Cluster cluster, FencedWriter writer, Supplier<Uuid> randomIds) {
    Future<Void> assignMissing() {
        List<FencedWriter.Unit> units = new ArrayList<>();
        for (Topic topic : cluster.topics()) {
            if (!topic.isDeleting() && !topic.isUnreadable() && !topic.hasStoredId()) {
                Uuid id = topic.id().equals(Uuid.ZERO_UUID) ? randomIds.get() : topic.id();
                units.add(new FencedWriter.Unit(
                        List.of(topic.rewrite(id, Map.of(), topic.growing())),
                        () -> cluster.onRewritten(topic, id, topic.growing()),
                        () -> cluster.markStale(topic.name())));
            }
        }
        return writer.write(units);
    }
}
