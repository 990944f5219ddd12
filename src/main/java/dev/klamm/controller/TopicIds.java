package dev.klamm.controller;

import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.Uuid;

/** Gives an id to each topic that was written without one, by hand or by a Kafka older than 2.8. */
record TopicIds(Term term, TopicReader reader) {
    Future<Void> assignMissing() {
        List<FencedWriter.Unit> units = new ArrayList<>();
        for (Topic topic : term.cluster().topics()) {
            if (!topic.deleting && !topic.unreadable && !topic.idIsStored) {
                boolean hadNone = topic.id.equals(Uuid.ZERO_UUID);
                units.add(assignment(topic, hadNone ? term.outside().randomIds().get() : topic.id));
            }
        }
        return term.writer().write(units);
    }

    private FencedWriter.Unit assignment(Topic topic, Uuid id) {
        Runnable onStored = () -> {
            topic.id = id;
            topic.idIsStored = true;
            topic.version++;
            term.cluster().put(topic);
        };
        return new FencedWriter.Unit(
                List.of(topic.rewrite(id, Map.of(), topic.growing)), onStored, () -> reader.markStale(topic.name));
    }
}
