package dev.klamm.network.limit;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class RequestMemoryTest {
    private final ArrayDeque<Runnable> tasks = new ArrayDeque<>();
    private final RequestMemory memory = new RequestMemory(100, tasks::add);
    private final List<String> admitted = new ArrayList<>();

    @Test
    void oneAtATimeOverdrawsAndTheRestFollowInOrder() {
        var full = new Sender("full").ask();
        var first = new Sender("first").ask();
        var second = new Sender("second").ask();
        new Sender("third").ask();
        assertThat(admitted).containsExactly("full", "first");

        first.free();
        runTasks();
        assertThat(admitted).containsExactly("full", "first", "second");

        full.free();
        second.free();
        new Sender("late").ask();
        runTasks();
        assertThat(admitted).containsExactly("full", "first", "second", "third", "late");
    }

    @Test
    void aSmallBufferIsDeniedOnlyToAConnectionWhoseEarlierRequestsHoldMemory() {
        var full = new Sender("full").ask();

        assertThat(new Sender("ping").account.admit(0, false)).isTrue();
        assertThat(full.account.admit(0, false)).isFalse();
    }

    private void runTasks() {
        while (!tasks.isEmpty()) {
            tasks.remove().run();
        }
    }

    /** Wants as much memory as there is, for one large frame. */
    private final class Sender {
        final RequestMemory.Account account = memory.new Account(this::askAgain);
        private final String name;

        Sender(String name) {
            this.name = name;
        }

        Sender ask() {
            askAgain();
            return this;
        }

        void free() {
            account.accept(-100);
        }

        private void askAgain() {
            if (account.admit(0, true)) {
                account.accept(100);
                admitted.add(name);
            }
        }
    }
}
