package dev.klamm.protocol;

import java.util.Set;
import org.apache.kafka.common.protocol.Message;
import org.jspecify.annotations.Nullable;

/** Gives back the versions, down to 0, that Kafka 3.9 serves and kafka-clients dropped in 4.0. */
final class OldVersions {
    private static final Set<String> SHORTENED = Set.of(
            "Produce",
            "Fetch",
            "ListOffsets",
            "OffsetCommit",
            "OffsetFetch",
            "CreateTopics",
            "DeleteTopics",
            "OffsetForLeaderEpoch",
            "DescribeAcls",
            "CreateAcls",
            "DeleteAcls",
            "DescribeConfigs",
            "AlterReplicaLogDirs",
            "DescribeLogDirs");

    private OldVersions() {}

    static short oldestOf(String api, int oldestKept) {
        return (short) (SHORTENED.contains(api) ? 0 : oldestKept);
    }

    /** @param part {@code Request} or {@code Response} */
    static <M extends Message> MessageCodec<M> codec(String api, String part, int oldestKept) {
        var kept = new GeneratedCodec<M>(api + part + "Data");
        if (!SHORTENED.contains(api)) {
            return kept;
        }
        return new SplitCodec<>((short) oldestKept, kept, () -> {
            Class<? extends Record> layout = layoutOf(api + part);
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
