package dev.klamm.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClientPatternTest {
    private static final String LONGEST_TOPIC_NAME = "a".repeat(249);

    @ParameterizedTest
    @ValueSource(strings = {"[", "(a)\\1", "(?=a)a", "a{1001}"})
    void refusesWhatRe2Lacks(String expression) {
        assertThatThrownBy(() -> ClientPattern.compile(expression)).hasMessageContaining("not valid");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "((a{1000}){1000}){1000}",
                "((a{1,1000}){1000,}){0,1000}",
                "a{1000}\\Q\\E{1000}\\Q\\E{1000}",
                "a{1000}(?i){1000}",
                "(a?a?a?a?a?a?a?a?a?a?a?a?a?a?a?a?a?a?a?a?){1000}"
            })
    void refusesWhatWouldExhaustTheHeapOrTheStack(String expression) {
        assertThatThrownBy(() -> ClientPattern.compile(expression)).hasMessageContaining("too large");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "(a+)+b",
                "(.*a){30}b",
                "(a?){500}b",
                "a{0,1000}a{0,1000}a{0,1000}a{0,1000}b",
                "[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"
            })
    void getsThroughWhatBacktrackingWouldNot(String expression) {
        assertThat(ClientPattern.compile(expression).matches(LONGEST_TOPIC_NAME))
                .isFalse();
    }

    @Test
    void getsThroughTheLongestChainOfOptions() {
        assertThat(ClientPattern.compile("a?".repeat(2500)).matches(LONGEST_TOPIC_NAME))
                .isTrue();
    }
}
