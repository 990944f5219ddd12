package dev.klamm.dashboard.http;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class GuessesTest {
    private final Guesses guesses = new Guesses();

    @Test
    void attemptsCountWhileTheyAreCheckedAndRightOnesNotAfterwards() {
        IntStream.range(0, 100)
                .forEach(i -> guesses.begin("10.0.0.1", "alice", 0).run());
        IntStream.range(0, Guesses.MAX_PER_ADDRESS).forEach(i -> guesses.begin("10.0.0.1", "user" + i, 0));

        assertThatThrownBy(() -> guesses.begin("10.0.0.1", "alice", Guesses.WINDOW_MS - 1))
                .hasMessageContaining("from 10.0.0.1");
        guesses.begin("10.0.0.2", "alice", Guesses.WINDOW_MS - 1);
        guesses.begin("10.0.0.1", "alice", Guesses.WINDOW_MS);
    }

    @Test
    void manyAddressesDoNotMultiplyTheGuessesAtOneName() {
        IntStream.range(0, Guesses.MAX_PER_NAME).forEach(i -> guesses.begin("10.0.0." + i, "alice", 0));

        assertThatThrownBy(() -> guesses.begin("10.0.1.1", "alice", 0)).hasMessageContaining("with this name");
        guesses.begin("10.0.1.1", "bob", 0);
    }
}
