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

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            false | broker.id=1          | flush.ms=1                    | MAX      | MAX
            true  | broker.id=1          | flush.ms=1                    | 3600000  | 3600000
            true  | log.message.timestamp.after.max.ms=5      | flush.ms=1                    | 5        | 5
            true  | log.message.timestamp.after.max.ms=MAX    | flush.ms=1                    | MAX      | MAX
            true  | broker.id=1          | message.timestamp.after.max.ms=MAX                 | MAX      | MAX
            true  | broker.id=1          | message.timestamp.difference.max.ms=86400000       | 86400000 | MAX
            true  | log.message.timestamp.difference.max.ms=7 | flush.ms=1                    | 7        | MAX
            """)
    void timestampsMayLieAnHourAheadInAFinalizedClusterUnlessALimitIsSet(
            boolean finalized, String settings, String overrides, String limit, String shown) {
        String max = Long.toString(Long.MAX_VALUE);
        LiveConfig live = config(settings.replace("MAX", max)).live();
        if (finalized) {
            live.onFinalized();
        }
        live.apply(new LiveValues(Map.of("log.retention.ms", "1"), Map.of()));
        Map<String, String> own = pairs(overrides.replace("MAX", max));

        assertThat(TopicConfig.of(live.current(), own).timestampAfterMaxMs()).hasToString(limit.replace("MAX", max));
        assertThat(DescribedSetting.ofTopic(live.current(), own))
                .filteredOn(entry -> entry.setting().key().equals("message.timestamp.after.max.ms"))
                .singleElement()
                .satisfies(entry -> {
                    assertThat(entry.value()).hasValue(shown.replace("MAX", max));
                    assertThat(entry.layers().get(0).value()).isEqualTo(entry.value());
                });
    }

    @Test
    void whatIsDescribedCanBeSetAgain() {
        Map<String, String> described = new HashMap<>();
        DescribedSetting.ofTopic(config("log.retention.hours=-1"), Map.of())
                .forEach(entry ->
                        described.put(entry.setting().key(), entry.value().orElseThrow()));

        assertThat(described).hasSize(36);
        assertThatCode(() -> TopicConfigValidator.check(described)).doesNotThrowAnyException();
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
        assertThatThrownBy(() -> TopicConfigValidator.check(pairs(overrides)))
                .isInstanceOf(InvalidConfigurationException.class)
                .hasMessageContaining(expected);
    }
}
