package dev.klamm.monitor;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The brokers' responses to one {@link BrokerPoll}.
 *
 * @param answers by broker, including the last known ones
 * @param fresh the brokers that responded to this poll
 */
public record PollResult<A>(Map<Integer, TimedAnswer<A>> answers, Set<Integer> fresh) {
    public record TimedAnswer<A>(A answer, long timeMs) {}

    public @Nullable A of(int brokerId) {
        TimedAnswer<A> timedAnswer = answers.get(brokerId);
        return timedAnswer == null ? null : timedAnswer.answer();
    }

    /** When the broker last responded. */
    public @Nullable Long timeMsOf(int brokerId) {
        TimedAnswer<A> timedAnswer = answers.get(brokerId);
        return timedAnswer == null ? null : timedAnswer.timeMs();
    }

    public boolean isFresh(int brokerId) {
        return fresh.contains(brokerId);
    }

    public List<Integer> staleAmong(Collection<Integer> brokers) {
        return brokers.stream().filter(id -> !isFresh(id)).sorted().toList();
    }
}
