package dev.klamm.metadata;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.loop.Loop;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class IsrChangeLogTest implements Loop {
    private final Queue<Runnable> timers = new ArrayDeque<>();
    private final List<String> lines = new ArrayList<>();
    private final IsrChangeLog log = new IsrChangeLog(this, lines::add);

    @Test
    void tenThousandChangesWithOneReasonShareALine() {
        for (int index = 0; index < 10_000; index++) {
            log.note(new TopicPartition("t", index), List.of(1, 2), List.of(1), id -> "it is silent", "");
        }
        log.note(new TopicPartition("u", 0), List.of(2), List.of(3), id -> "it lags", "it was elected");
        timers.remove().run();

        assertThat(timers).isEmpty();
        assertThat(lines)
                .containsExactly(
                        "Broker 2 left the ISR of t-0, t-1, t-2, t-3, t-4, t-5, t-6, t-7, t-8, t-9 and 9990 more partitions: it is silent.",
                        "Broker 2 left the ISR of u-0: it lags.",
                        "Broker 3 joined the ISR of u-0: it was elected.");
    }

    @Test
    void aLaterChangeGetsALineOfItsOwn() {
        for (int index = 0; index < 2; index++) {
            log.note(new TopicPartition("t", index), List.of(1), List.of(1, 2), id -> "", "it caught up");
            timers.remove().run();
        }

        assertThat(lines)
                .containsExactly(
                        "Broker 2 joined the ISR of t-0: it caught up.",
                        "Broker 2 joined the ISR of t-1: it caught up.");
    }

    @Override
    public long nowMs() {
        return 0;
    }

    @Override
    public long wallClockMs() {
        return 0;
    }

    @Override
    public void execute(Runnable task) {
        task.run();
    }

    @Override
    public Timer schedule(long delayMs, Runnable task) {
        timers.add(task);
        return () -> timers.remove(task);
    }
}
