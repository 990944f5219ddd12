package dev.klamm.share;

import dev.klamm.config.GroupOverrides;
import dev.klamm.config.PerGroupSettings;
import dev.klamm.loop.Loop;
import dev.klamm.share.deadletter.DeadLetterWriter;
import dev.klamm.share.delivery.DeliveryRules;
import dev.klamm.share.state.ShareStateStore;

/** What the share partitions of one data loop have in common. */
record ShareContext(
        Loop loop,
        GroupOverrides settings,
        ShareLimits limits,
        ShareStateStore store,
        DeadLetterWriter deadLetters,
        HeaderReader headers) {
    private static final int MAX_OVERSHOOT = 10_000;
    /** The window while those of all share partitions together fill their memory. Each still makes progress. */
    private static final int SCARCE_WINDOW = 16;

    DeliveryRules rulesOf(String groupId) {
        boolean hasRoom = limits.hasRoomForRecords();
        return new DeliveryRules(
                settings.get(groupId, PerGroupSettings.SHARE_RECORD_LOCK_DURATION_MS),
                settings.get(groupId, PerGroupSettings.SHARE_DELIVERY_COUNT_LIMIT),
                hasRoom ? settings.get(groupId, PerGroupSettings.SHARE_PARTITION_MAX_RECORD_LOCKS) : SCARCE_WINDOW,
                hasRoom ? MAX_OVERSHOOT : 0,
                settings.get(groupId, PerGroupSettings.SHARE_RENEW_ACKNOWLEDGE_ENABLE),
                !settings.get(groupId, PerGroupSettings.ERRORS_DEADLETTERQUEUE_TOPIC_NAME)
                        .isBlank());
    }

    boolean readsCommitted(String groupId) {
        return settings.get(groupId, PerGroupSettings.SHARE_ISOLATION_LEVEL).equals("read_committed");
    }
}
