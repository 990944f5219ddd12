package dev.klamm.http;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LoginRateLimiterTest {
    private final LoginRateLimiter rateLimiter = new LoginRateLimiter();

    @Test
    void attemptsCountAsFailedUntilTheySucceed() {
        IntStream.range(0, 100)
                .forEach(i -> rateLimiter.begin("10.0.0.1", "alice", 0).run());
        IntStream.range(0, LoginRateLimiter.MAX_PER_ADDRESS).forEach(i -> rateLimiter.begin("10.0.0.1", "user" + i, 0));

        assertThatThrownBy(() -> rateLimiter.begin("10.0.0.1", "alice", LoginRateLimiter.WINDOW_MS - 1))
                .hasMessageContaining("from 10.0.0.1");
        rateLimiter.begin("10.0.0.2", "alice", LoginRateLimiter.WINDOW_MS - 1);
        rateLimiter.begin("10.0.0.1", "alice", LoginRateLimiter.WINDOW_MS);
    }

    @Test
    void manyAddressesDoNotMultiplyTheGuessesAtOneName() {
        IntStream.range(0, LoginRateLimiter.MAX_PER_NAME).forEach(i -> rateLimiter.begin("10.0.0." + i, "alice", 0));

        assertThatThrownBy(() -> rateLimiter.begin("10.0.1.1", "alice", 0)).hasMessageContaining("with this name");
        rateLimiter.begin("10.0.1.1", "bob", 0);
    }
}
