package dev.klamm.protocol.codec;

import org.apache.kafka.common.protocol.Message;
import org.apache.kafka.common.protocol.Readable;
import org.apache.kafka.common.protocol.Writable;
import org.jspecify.annotations.Nullable;

/** Restores the versions, down to 0, that Kafka 3.9 serves and kafka-clients dropped in 4.0. */
public final class OldVersions {
    private OldVersions() {}

    /** The codec of all versions of a message, which is named as in {@code FetchRequest}. */
    public static <M extends Message> MessageCodec<M> codec(String message, int oldestKept) {
        return new SplitCodec<>(message, (short) oldestKept, new GeneratedCodec<M>(message + "Data"));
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

    /** Uses kafka-clients' codec where it can. A layout's classes are loaded only when an old client needs them. */
    private record SplitCodec<M extends Message>(String name, short oldestKept, GeneratedCodec<M> kept)
            implements MessageCodec<M> {
        @Override
        public M read(Readable in, short version) {
            Class<? extends Record> layout = version < oldestKept ? layoutOf(name) : null;
            return layout == null
                    ? kept.read(in, (short) Math.max(version, oldestKept))
                    : new ProjectedCodec<>(layout, kept).read(in, version);
        }

        @Override
        public void write(M message, Writable out, short version) {
            Class<? extends Record> layout = version < oldestKept ? layoutOf(name) : null;
            if (layout == null) {
                kept.write(message, out, (short) Math.max(version, oldestKept));
            } else {
                new ProjectedCodec<>(layout, kept).write(message, out, version);
            }
        }
    }
}
