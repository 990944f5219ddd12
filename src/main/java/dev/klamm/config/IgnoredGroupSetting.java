package dev.klamm.config;

import java.util.List;
import java.util.Optional;

/**
 * A key of Kafka's GROUP resource that is accepted and stored, so that tools can set it, and has no effect.
 *
 * @param brokerKey the key in {@link KafkaKeys} from which Kafka takes the default
 * @param internal whether Kafka describes it only where it is set
 */
public record IgnoredGroupSetting(Setting<?> setting, String brokerKey, boolean internal) {
    static final List<IgnoredGroupSetting> ALL = List.of(
            internal("consumer.assignor.offload.enable", ValueType.BOOLEAN),
            internal("share.assignor.offload.enable", ValueType.BOOLEAN),
            internal("streams.assignor.offload.enable", ValueType.BOOLEAN),
            internal("streams.acceptable.recovery.lag", ValueType.longFrom(0)),
            internal("streams.num.warmup.replicas", ValueType.intFrom(0)),
            internal("streams.task.offset.interval.ms", ValueType.intFrom(1)),
            new IgnoredGroupSetting(
                    Setting.optional("streams.assignor.name", ValueType.oneOf("sticky"), KafkaKeys.DOC),
                    "group.streams.assignors",
                    false));

    public static Optional<IgnoredGroupSetting> named(String key) {
        return ALL.stream().filter(ignored -> ignored.setting.key().equals(key)).findAny();
    }

    private static IgnoredGroupSetting internal(String key, ValueType<?> type) {
        return new IgnoredGroupSetting(Setting.optional(key, type, KafkaKeys.DOC), "group." + key, true);
    }
}
