package dev.klamm.monitor;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What the brokers said to one question.
 *
 * @param answers by broker, the last known ones included
 * @param fresh the brokers that answered just now
 */
public record PollResult<A>(Map<Integer, TimedAnswer<A>> answers, Set<Integer> fresh) {
    public record TimedAnswer<A>(A answer, long timeMs) {}

    public @Nullable A of(int brokerId) {
        TimedAnswer<A> timedAnswer = answers.get(brokerId);
        return timedAnswer == null ? null : timedAnswer.answer();
    }

    public boolean isFresh(int brokerId) {
        return fresh.contains(brokerId);
    }

    public List<Integer> staleAmong(Collection<Integer> brokers) {
        return brokers.stream().filter(id -> !isFresh(id)).sorted().toList();
    }
}
