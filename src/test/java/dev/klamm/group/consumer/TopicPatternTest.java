package dev.klamm.group.consumer;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TopicPatternTest {
    private static final String LONGEST_NAME = "a".repeat(249);
    private static final Topics TOPICS = new Topics(List.of(new Topics.Topic(LONGEST_NAME, Uuid.ONE_UUID, 1)));

    @ParameterizedTest
    @ValueSource(strings = {"[", "(a)\\1", "(?=a)a", "a{1001}", "a{99999999999}"})
    void refusesWhatRe2Lacks(String regex) {
        assertThat(TopicPattern.faultIn(regex)).contains("not valid");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "((a{1000}){1000}){1000}",
                "((a{1,1000}){1000,}){0,1000}",
                "a{1000}\\Q\\E{1000}\\Q\\E{1000}",
                "a{1000}(?i){1000}"
            })
    void refusesWhatWouldCompileWithoutBound(String regex) {
        assertThat(TopicPattern.faultIn(regex)).contains("too large");
    }

    @Test
    void refusesDeepNesting() {
        assertThat(TopicPattern.faultIn("(".repeat(2000) + ")".repeat(2000))).contains("too large");
    }

    @ParameterizedTest
    @ValueSource(strings = {"(a+)+b", "(.*a){30}b", "(a?){400}b", "[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"})
    void getsThroughWhatBacktrackingWouldNot(String regex) {
        assertThat(TopicPattern.faultIn(regex)).isNull();
        assertThat(TopicPattern.match(regex, TOPICS)).isEmpty();
    }
}
