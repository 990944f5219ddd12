package dev.klamm.protocol.codec;

import java.util.function.Supplier;
import org.apache.kafka.common.protocol.Message;
import org.apache.kafka.common.protocol.Readable;
import org.apache.kafka.common.protocol.Writable;
import org.jspecify.annotations.Nullable;

/** Restores the versions, down to 0, that Kafka 3.9 serves and kafka-clients dropped in 4.0. */
public final class OldVersions {
    private OldVersions() {}

    /** @param message such as {@code FetchRequest} */
    public static <M extends Message> MessageCodec<M> codec(String message, int oldestKept) {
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

    /** Uses one codec from a version on, and below it another, which is built only if an old client ever comes. */
    private static final class SplitCodec<M> implements MessageCodec<M> {
        private final short firstCurrentVersion;
        private final MessageCodec<M> current;
        private final Supplier<MessageCodec<M>> buildOld;
        private volatile @Nullable MessageCodec<M> old;

        SplitCodec(short firstCurrentVersion, MessageCodec<M> current, Supplier<MessageCodec<M>> buildOld) {
            this.firstCurrentVersion = firstCurrentVersion;
            this.current = current;
            this.buildOld = buildOld;
        }

        @Override
        public M read(Readable in, short version) {
            return codecFor(version).read(in, version);
        }

        @Override
        public void write(M message, Writable out, short version) {
            codecFor(version).write(message, out, version);
        }

        private MessageCodec<M> codecFor(short version) {
            if (version >= firstCurrentVersion) {
                return current;
            }
            MessageCodec<M> built = old;
            if (built == null) {
                built = buildOld.get();
                old = built;
            }
            return built;
        }
    }

    /** The codec of a dropped version whose layout is that of one that kafka-clients still has. */
    private record SameAsVersion<M>(int kept, MessageCodec<M> codec) implements MessageCodec<M> {
        @Override
        public M read(Readable in, short version) {
            return codec.read(in, (short) kept);
        }

        @Override
        public void write(M message, Writable out, short version) {
            codec.write(message, out, (short) kept);
        }
    }
}
