package dev.klamm.config;

import static dev.klamm.config.BrokerConfigTest.config;
import static dev.klamm.config.BrokerConfigTest.pairs;
import static dev.klamm.config.PerGroupSettings.CONSUMER_HEARTBEAT_INTERVAL_MS;
import static dev.klamm.config.PerGroupSettings.CONSUMER_SESSION_TIMEOUT_MS;
import static dev.klamm.config.PerGroupSettings.SHARE_AUTO_OFFSET_RESET;
import static dev.klamm.config.PerGroupSettings.SHARE_DELIVERY_COUNT_LIMIT;
import static dev.klamm.config.PerGroupSettings.SHARE_RECORD_LOCK_DURATION_MS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What is checked when a group's settings change, and what applies of those that are stored. */
class GroupOverridesTest {
    private static final BrokerConfig DEFAULTS = BrokerConfig.of(Map.of());

    @Test
    void aStoredValueBeyondTheBoundsIsClampedAndABadOneLeavesTheRestInForce() {
        var overrides = new GroupOverrides(DEFAULTS);
        Map<String, String> stored = pairs("share.record.lock.duration.ms=1000 consumer.session.timeout.ms=90000"
                + " share.delivery.count.limit=many share.auto.offset.reset=earliest of.a.later.release=1");

        assertThat(overrides.set("jobs", stored)).hasSize(3);

        assertThat(overrides.get("jobs", SHARE_RECORD_LOCK_DURATION_MS)).isEqualTo(15_000);
        assertThat(overrides.get("jobs", CONSUMER_SESSION_TIMEOUT_MS)).isEqualTo(60_000);
        assertThat(overrides.get("jobs", SHARE_DELIVERY_COUNT_LIMIT)).isEqualTo(5);
        assertThat(overrides.get("jobs", SHARE_AUTO_OFFSET_RESET)).isEqualTo(ShareOffsetReset.EARLIEST);
        assertThat(overrides.get("other", SHARE_AUTO_OFFSET_RESET)).isEqualTo(ShareOffsetReset.LATEST);
        Map<String, String> changed = new HashMap<>(stored);
        changed.put("share.isolation.level", "read_committed");
        assertThatNoException().isThrownBy(() -> GroupConfigValidator.check(DEFAULTS, stored, changed));
    }

    @Test
    void aHeartbeatIntervalThatWouldLetEverySessionExpireIsRefusedAndNeverApplied() {
        BrokerConfig broker = config("group.consumer.session.timeout.ms=10000");
        Map<String, String> slow = pairs("consumer.heartbeat.interval.ms=10000");
        var overrides = new GroupOverrides(broker);

        assertThatThrownBy(() -> GroupConfigValidator.check(broker, Map.of(), slow))
                .hasMessageContaining("must be below consumer.session.timeout.ms");
        overrides.set("jobs", slow);

        assertThat(overrides.get("jobs", CONSUMER_HEARTBEAT_INTERVAL_MS)).isEqualTo(5000);
        assertThat(overrides.get("jobs", CONSUMER_SESSION_TIMEOUT_MS)).isEqualTo(10_000);
    }

    @ParameterizedTest
    @CsvSource({
        "group.consumer.max.session.timeout.ms=30000, 30000",
        "group.consumer.min.session.timeout.ms=70000, 70000"
    })
    void aBoundThatIsNotSetGivesWayToTheOther(String bound, int inForce) {
        var overrides = new GroupOverrides(config(bound));

        overrides.set("jobs", pairs("consumer.session.timeout.ms=50000"));

        assertThat(overrides.get("jobs", CONSUMER_SESSION_TIMEOUT_MS)).isEqualTo(inForce);
    }

    @ParameterizedTest
    @CsvSource({
        "group.share.session.timeout.ms=3000, share.heartbeat.interval.ms, 1000",
        "group.share.session.timeout.ms=6000, share.heartbeat.interval.ms, 5000",
        "group.streams.heartbeat.interval.ms=45000, streams.session.timeout.ms, 135000"
    })
    void aDefaultGivesWayToTheBrokersHeartbeatIntervalOrSessionTimeout(String given, String key, int inForce) {
        BrokerConfig broker = config(given);

        assertThat((Object) new GroupOverrides(broker)
                        .get("jobs", PerGroupSettings.named(key).orElseThrow()))
                .isEqualTo(inForce);
        assertThat(DescribedSetting.ofGroup(broker, Map.of()))
                .filteredOn(described -> described.setting().key().equals(key))
                .map(described -> described.value().orElseThrow())
                .containsExactly(Integer.toString(inForce));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            consumer.session.timeout.ms=44999        | from 45000 to 60000, as group.consumer.min.session.timeout.ms
            streams.num.standby.replicas=3           | from 0 to 2
            share.auto.offset.reset=by_duration:1h   | PT12H
            streams.rack.aware.assignment.tags=a,a   | different tags
            streams.assignor.name=com.example.Own    | It must be sticky
            errors.deadletterqueue.topic.name=__a    | does not begin with __
            errors.deadletterqueue.topic.name=dlq/a  | a topic's name
            group.share.session.timeout.ms=50000     | Did you mean share.session.timeout.ms?
            """)
    void aMistakeIsRefusedWithItsFix(String setting, String expected) {
        assertThatThrownBy(() -> GroupConfigValidator.check(DEFAULTS, Map.of(), pairs(setting)))
                .isInstanceOf(InvalidConfigurationException.class)
                .hasMessageContaining(expected);
    }
}
