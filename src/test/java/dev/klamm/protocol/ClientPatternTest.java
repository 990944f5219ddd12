package dev.klamm.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Timeout.ThreadMode.SEPARATE_THREAD;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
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
    void finishesWhereBacktrackingWouldNot(String expression) {
        assertThat(ClientPattern.compile(expression).matches(LONGEST_TOPIC_NAME))
                .isFalse();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ' ',
            value = {"() 2500", "^ 5000", "(|) 1666", "^* 2500", "\\b{0,1000} 4"})
    void refusesAChainThatWouldOverflowTheStackWhileMatching(String link, int count) {
        assertThatThrownBy(() -> ClientPattern.compile(link.repeat(count))).hasMessageContaining("too large");
    }

    @ParameterizedTest
    @ValueSource(strings = {"(?i)\u1c80", "(?si:[\\x{100}-\\x{02000}])", "(?i)[^\\x00-\\x{ffff}]"})
    @Timeout(value = 60, threadMode = SEPARATE_THREAD)
    void refusesWhatWouldNeverFinishCompiling(String expression) {
        assertThatThrownBy(() -> ClientPattern.compile(expression)).hasMessageContaining("U+1C80");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"(?i)[\\x00-\\x{1c7f}]+", "(?i)\\pL+", "(?i)[^\\p{Cyrillic}\\W]+", "(?i)A+", "[a-\\x{ffff}]+"})
    @Timeout(value = 60, threadMode = SEPARATE_THREAD)
    void takesAllOtherLetters(String expression) {
        ClientPattern pattern = ClientPattern.compile(expression);

        assertThat(pattern.matches(LONGEST_TOPIC_NAME)).isTrue();
        assertThat(pattern.matches("\u1c80\ud83d\ude00")).isFalse();
    }

    @Test
    void matchesTheLongestAllowedChainOfOptionals() {
        assertThat(ClientPattern.compile("a?".repeat(2500)).matches(LONGEST_TOPIC_NAME))
                .isTrue();
    }
}
