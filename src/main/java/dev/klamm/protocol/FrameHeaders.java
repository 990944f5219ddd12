package dev.klamm.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.klamm.protocol.codec.WireType;
import java.nio.ByteBuffer;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.Writable;
import org.apache.kafka.common.protocol.types.SchemaException;

/** What comes between a frame's length and its message. */
public final class FrameHeaders {
    private FrameHeaders() {}

    public static void writeRequest(Writable out, Api<?, ?> api, short version, int correlationId, String clientId) {
        byte[] id = clientId.getBytes(UTF_8);
        out.writeShort(api.key());
        out.writeShort(version);
        out.writeInt(correlationId);
        out.writeShort((short) id.length); // Never a varint, not even in flexible versions.
        out.writeByteArray(id);
        if (api.isFlexible(version)) {
            out.writeUnsignedVarint(0);
        }
    }

    public static void writeResponse(Writable out, Api<?, ?> api, short version, int correlationId) {
        out.writeInt(correlationId);
        if (api.hasFlexibleResponseHeader(version)) {
            out.writeUnsignedVarint(0);
        }
    }

    /** Skips a response's header, and throws if it has another correlation id. */
    public static void readResponse(ByteBuffer in, Api<?, ?> api, short version, int correlationId) {
        int received = in.getInt();
        if (received != correlationId) {
            throw new SchemaException("The response to request " + received + " came in place of " + correlationId);
        }
        if (api.hasFlexibleResponseHeader(version)) {
            skipTaggedFields(new ByteBufferAccessor(in));
        }
    }

    /** No header has a tagged field that Klamm knows. */
    public static void skipTaggedFields(ByteBufferAccessor in) {
        for (int left = WireType.checkedLength(in.readUnsignedVarint(), in); left > 0; left--) {
            in.readUnsignedVarint();
            in.readByteBuffer(WireType.checkedLength(in.readUnsignedVarint(), in));
        }
    }
}
