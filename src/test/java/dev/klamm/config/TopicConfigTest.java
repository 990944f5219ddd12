package dev.klamm.config;

import static dev.klamm.config.BrokerConfigTest.config;
import static dev.klamm.config.BrokerConfigTest.pairs;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TopicConfigTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            broker.id=1                                        | 604800000
            log.retention.hours=1000                           | 3600000000
            log.retention.hours=-1                             | -1
            log.retention.hours=1 log.retention.minutes=2      | 120000
            log.retention.minutes=2 log.retention.ms=3         | 3
            log.retention.ms=-5                                | -1
            """)
    void theFinestUnitThatIsSetGivesTheRetention(String settings, long retentionMs) {
        assertThat(TopicConfig.of(config(settings), Map.of()).retentionMs()).isEqualTo(retentionMs);
    }

    @Test
    void aTopicsOwnValuesWinAndUnreadableOnesCountAsUnset() {
        BrokerConfig broker =
                config("message.max.bytes=500 log.segment.bytes=900 log.message.timestamp.difference.max.ms=7");
        Map<String, String> stored = pairs(
                "cleanup.policy=compact,delete max.message.bytes=100 segment.bytes=huge message.timestamp.after.max.ms=9 from.the.future=1");

        TopicConfig topic = TopicConfig.of(broker, stored);

        assertThat(topic.compacts() && topic.deletes()).isTrue();
        assertThat(topic.maxMessageBytes()).isEqualTo(100);
        assertThat(topic.segmentBytes()).isEqualTo(900);
        assertThat(topic.timestampBeforeMaxMs()).isEqualTo(7);
        assertThat(topic.timestampAfterMaxMs()).isEqualTo(9);
        assertThat(topic.overrides()).isEqualTo(stored);
    }

    @Test
    void whatIsDescribedCanBeSetAgain() {
        Map<String, String> described = new HashMap<>();
        DescribedSetting.ofTopic(config("log.retention.hours=-1"), Map.of())
                .forEach(entry ->
                        described.put(entry.setting().key(), entry.value().orElseThrow()));

        assertThat(described).hasSize(36);
        assertThatCode(() -> TopicConfig.validate(described)).doesNotThrowAnyException();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            retention.msec=1                                   | Did you mean retention.ms?
            retention.ms=-2                                    | at least -1
            segment.bytes=13                                   | from 14
            compression.type=GZIP                              | one of producer
            compression.gzip.level=0                           | from 1 to 9
            min.compaction.lag.ms=5 max.compaction.lag.ms=4    | greater than max.compaction.lag.ms
            leader.replication.throttled.replicas=0:1,*        | PARTITION:BROKER
            message.format.version=new                         | a Kafka version
            """)
    void validationNamesWhatIsAllowed(String overrides, String expected) {
        assertThatThrownBy(() -> TopicConfig.validate(pairs(overrides)))
                .isInstanceOf(InvalidConfigurationException.class)
                .hasMessageContaining(expected);
    }
}
