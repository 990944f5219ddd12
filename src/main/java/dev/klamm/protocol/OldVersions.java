package dev.klamm.protocol;

import org.apache.kafka.common.protocol.Message;
import org.jspecify.annotations.Nullable;

/** Gives back the versions, down to 0, that Kafka 3.9 serves and kafka-clients dropped in 4.0. */
final class OldVersions {
    private OldVersions() {}

    /** @param message such as {@code FetchRequest} */
    static <M extends Message> MessageCodec<M> codec(String message, int oldestKept) {
        var kept = new GeneratedCodec<M>(message + "Data");
        return new SplitCodec<>((short) oldestKept, kept, () -> {
            Class<? extends Record> layout = layoutOf(message);
            return layout == null
                    ? new SameAsVersion<>(oldestKept, kept)
                    : new ProjectedCodec<>(layout, kept::newMessage);
        });
    }

    /** Null where the old versions have the layout of the oldest kept one. */
    private static @Nullable Class<? extends Record> layoutOf(String message) {
        return switch (message) {
            case "ProduceRequest" -> OldDataLayouts.Produce.class;
            case "ProduceResponse" -> OldDataLayouts.Produced.class;
            case "FetchRequest" -> OldDataLayouts.Fetch.class;
            case "FetchResponse" -> OldDataLayouts.Fetched.class;
            case "ListOffsetsRequest" -> OldDataLayouts.ListOffsets.class;
            case "ListOffsetsResponse" -> OldDataLayouts.ListedOffsets.class;
            case "OffsetCommitRequest" -> OldDataLayouts.OffsetCommit.class;
            case "OffsetForLeaderEpochRequest" -> OldDataLayouts.EpochQuery.class;
            case "OffsetForLeaderEpochResponse" -> OldDataLayouts.EpochEnds.class;
            case "CreateTopicsRequest" -> OldAdminLayouts.CreateTopics.class;
            case "CreateTopicsResponse" -> OldAdminLayouts.CreatedTopics.class;
            case "DeleteTopicsResponse" -> OldAdminLayouts.DeletedTopics.class;
            case "DescribeConfigsRequest" -> OldAdminLayouts.DescribeConfigs.class;
            case "DescribeConfigsResponse" -> OldAdminLayouts.DescribedConfigs.class;
            case "DescribeAclsRequest" -> OldAdminLayouts.AclFilter.class;
            case "DescribeAclsResponse" -> OldAdminLayouts.DescribedAcls.class;
            case "CreateAclsRequest" -> OldAdminLayouts.CreateAcls.class;
            case "DeleteAclsRequest" -> OldAdminLayouts.DeleteAcls.class;
            case "DeleteAclsResponse" -> OldAdminLayouts.DeletedAcls.class;
            default -> null;
        };
    }
}
