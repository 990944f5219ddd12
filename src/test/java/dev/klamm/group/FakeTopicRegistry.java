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

/** Reads the ids when it is asked, and answers when the test says so. */
final class FakeTopicRegistry implements TopicRegistry {
    private record Question(Map<String, Uuid> ids, Promise<Map<String, Uuid>> answer) {}

    final Map<String, Uuid> ids = new HashMap<>();
    boolean afterPause;
    private final List<Question> questions = new ArrayList<>();

    @Override
    public Future<Map<String, Uuid>> idsOf(Set<String> topics) {
        var question = new Question(new HashMap<>(ids), Promise.promise());
        question.ids().keySet().retainAll(topics);
        questions.add(question);
        return question.answer().future();
    }

    @Override
    public boolean mayBeAheadOfMetadata() {
        return afterPause;
    }

    boolean isAsked() {
        return !questions.isEmpty();
    }

    void answer() {
        take().forEach(question -> question.answer().complete(question.ids()));
    }

    void fail() {
        take().forEach(question -> question.answer().fail("ZooKeeper is down"));
    }

    private List<Question> take() {
        List<Question> open = List.copyOf(questions);
        questions.clear();
        return open;
    }
}
