package dev.klamm.api.share;

import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.HandlerRegistry;
import dev.klamm.group.ShareGroupCoordinator;
import dev.klamm.group.ShareProgressReader;
import dev.klamm.metadata.Features;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.protocol.Apis;
import org.apache.kafka.common.protocol.Errors;

/** Registers the handlers for the members and the offsets of share groups. */
public final class ShareGroupHandlers {
    static final String NOT_FINALIZED =
            "This cluster can still go back to Kafka 3.9, which lacks share groups. Have an operator run klamm finalize.";

    private ShareGroupHandlers() {}

    public static void register(
            HandlerRegistry registry,
            MetadataCache metadata,
            Features features,
            ShareGroupCoordinator coordinator,
            ShareProgressReader progress) {
        registry.add(Apis.SHARE_GROUP_HEARTBEAT, new ShareGroupHeartbeatHandler(coordinator, features));
        registry.add(Apis.SHARE_GROUP_DESCRIBE, new ShareGroupDescribeHandler(coordinator));
        registry.add(
                Apis.DESCRIBE_SHARE_GROUP_OFFSETS,
                new DescribeShareGroupOffsetsHandler(coordinator, progress, metadata));
        registry.add(Apis.DESCRIBE_SHARE_PROGRESS, new DescribeShareProgressHandler(coordinator, progress));
        registry.add(Apis.ALTER_SHARE_GROUP_OFFSETS, new AlterShareGroupOffsetsHandler(coordinator, features));
        registry.add(Apis.DELETE_SHARE_GROUP_OFFSETS, new DeleteShareGroupOffsetsHandler(coordinator));
    }

    /** After these errors a change of offsets may be stored, and take effect later. It is logged as a timeout is. */
    static void auditIfUnsure(short errorCode, String subject, AccessContext<?, ?> access) {
        if (errorCode == Errors.COORDINATOR_NOT_AVAILABLE.code() || errorCode == Errors.NOT_COORDINATOR.code()) {
            access.auditChange(Errors.REQUEST_TIMED_OUT.code(), subject);
        }
    }
}
