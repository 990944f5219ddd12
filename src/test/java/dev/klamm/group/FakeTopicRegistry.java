package dev.klamm.group;

import dev.klamm.group.common.TopicRegistry;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.Uuid;

/** Reads the ids when it is called, and completes when the test says so. */
final class FakeTopicRegistry implements TopicRegistry {
    private record Lookup(Map<String, Uuid> ids, Promise<Map<String, Uuid>> answer) {}

    final Map<String, Uuid> ids = new HashMap<>();
    boolean afterPause;
    private final List<Lookup> lookups = new ArrayList<>();

    @Override
    public Future<Map<String, Uuid>> idsOf(Set<String> topics) {
        var lookup = new Lookup(new HashMap<>(ids), Promise.promise());
        lookup.ids().keySet().retainAll(topics);
        lookups.add(lookup);
        return lookup.answer().future();
    }

    @Override
    public boolean isMetadataPossiblyStale() {
        return afterPause;
    }

    boolean isAsked() {
        return !lookups.isEmpty();
    }

    void answer() {
        take().forEach(lookup -> lookup.answer().complete(lookup.ids()));
    }

    void fail() {
        take().forEach(lookup -> lookup.answer().fail("ZooKeeper is down"));
    }

    private List<Lookup> take() {
        List<Lookup> open = List.copyOf(lookups);
        lookups.clear();
        return open;
    }
}
