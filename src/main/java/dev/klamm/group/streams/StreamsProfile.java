package dev.klamm.group.streams;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.klamm.group.rebalance.MemberName;
import dev.klamm.protocol.codec.HeapWriter;
import dev.klamm.protocol.codec.RecordCodec;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.Readable;
import org.apache.kafka.common.protocol.Writable;
import org.jspecify.annotations.Nullable;

/**
 * A member's metadata from its requests.
 *
 * @param processId shared by the threads of one instance of the application, each of which is a member
 * @param endpoint where the instance answers interactive queries
 */
record StreamsProfile(
        @Nullable String instanceId,
        @Nullable String rackId,
        String clientId,
        String clientHost,
        int rebalanceTimeoutMs,
        int topologyEpoch,
        String processId,
        @Nullable UserEndpoint endpoint,
        List<ClientTag> tags) {
    private static final short VERSION = 0;
    private static final byte ABSENT = -1;
    private static final byte PRESENT = 1;

    record UserEndpoint(String host, short unsignedPort) {
        int port() {
            return Short.toUnsignedInt(unsignedPort);
        }
    }

    record ClientTag(String key, String value) {}

    /** The end of the stored value, with its tagged fields. */
    private record Tail(List<ClientTag> tags) {}

    MemberName name() {
        return MemberName.of(clientId, clientHost, instanceId);
    }

    @Nullable
    String tag(String key) {
        return tags.stream()
                .filter(tag -> tag.key().equals(key))
                .map(ClientTag::value)
                .findFirst()
                .orElse(null);
    }

    /** Whether the assignor would treat both alike. */
    boolean isPlacedAs(StreamsProfile other) {
        return processId.equals(other.processId)
                && topologyEpoch == other.topologyEpoch
                && Objects.equals(rackId, other.rackId)
                && tags.equals(other.tags);
    }

    /** Kafka's StreamsGroupMemberMetadataValue. It has a nullable struct, which {@link RecordCodec} cannot express. */
    byte[] toStored() {
        var out = new HeapWriter();
        out.writeShort(VERSION);
        writeText(out, instanceId);
        writeText(out, rackId);
        writeText(out, clientId);
        writeText(out, clientHost);
        out.writeInt(rebalanceTimeoutMs);
        out.writeInt(topologyEpoch);
        writeText(out, processId);
        out.writeByte(endpoint == null ? ABSENT : PRESENT);
        if (endpoint != null) {
            new RecordCodec<>(UserEndpoint.class, 0).write(endpoint, out, VERSION);
        }
        new RecordCodec<>(Tail.class, 0).write(new Tail(tags), out, VERSION);
        return out.toBytes();
    }

    static StreamsProfile fromStored(ByteBuffer value) {
        var in = new ByteBufferAccessor(value);
        short version = in.readShort();
        return new StreamsProfile(
                readText(in),
                readText(in),
                requireNonNull(readText(in)),
                requireNonNull(readText(in)),
                in.readInt(),
                in.readInt(),
                requireNonNull(readText(in)),
                in.readByte() == ABSENT ? null : new RecordCodec<>(UserEndpoint.class, 0).read(in, version),
                new RecordCodec<>(Tail.class, 0).read(in, version).tags());
    }

    private static void writeText(Writable out, @Nullable String text) {
        byte[] bytes = requireNonNullElse(text, "").getBytes(UTF_8);
        out.writeUnsignedVarint(text == null ? 0 : bytes.length + 1);
        out.writeByteArray(bytes);
    }

    private static @Nullable String readText(Readable in) {
        int length = in.readUnsignedVarint() - 1;
        return length < 0 ? null : in.readString(length);
    }
}
