package dev.klamm.group.consumer;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.GroupOverrides;
import dev.klamm.config.Settings;
import dev.klamm.group.assignor.Assignor;
import java.util.List;

/**
 * The {@code group.consumer.*} settings, and those of single groups.
 *
 * @param assignors the default first
 * @param upgrades whether a classic group with members may be converted to KIP-848
 * @param downgrades whether it may be converted back
 */
public record ConsumerGroupConfig(
        GroupOverrides overrides, int maxSize, List<Assignor> assignors, boolean upgrades, boolean downgrades) {

    public static ConsumerGroupConfig of(GroupOverrides overrides) {
        BrokerConfig config = overrides.broker();
        String policy = config.get(Settings.GROUP_CONSUMER_MIGRATION_POLICY);
        return new ConsumerGroupConfig(
                overrides,
                config.get(Settings.GROUP_CONSUMER_MAX_SIZE),
                config.get(Settings.GROUP_CONSUMER_ASSIGNORS).stream()
                        .map(Assignor::named)
                        .toList(),
                policy.equals("bidirectional") || policy.equals("upgrade"),
                policy.equals("bidirectional") || policy.equals("downgrade"));
    }
}
