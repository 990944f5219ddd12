package dev.klamm.loop;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class BackoffTest {
    @Test
    void doublesUpToTheMaximumAndStartsOverAfterAReset() {
        var backoff = new Backoff(20, 100);

        assertThat(LongStream.generate(backoff::nextMs).limit(2)).containsExactly(20L, 40L);
        assertThat(backoff.isAtMax()).isFalse();
        assertThat(backoff.nextMs()).isEqualTo(80);
        assertThat(backoff.isAtMax()).isTrue();
        assertThat(LongStream.generate(backoff::nextMs).limit(100)).containsOnly(100L);

        backoff.reset();
        assertThat(backoff.nextMs()).isEqualTo(20);
    }

    @Test
    void neverExceedsTheMaximum() {
        assertThat(new Backoff(250, 0).nextMs()).isZero();
        assertThat(Backoff.delayMs(5, Long.MAX_VALUE, 60)).isEqualTo(5L << 60);
        assertThat(Backoff.delayMs(5, Long.MAX_VALUE, 61)).isEqualTo(Long.MAX_VALUE);
        assertThat(Backoff.delayMs(5, 1000, 64)).isEqualTo(1000);
    }
}
