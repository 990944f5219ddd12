package dev.klamm.protocol;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.OptionalLong;
import org.apache.kafka.common.protocol.types.RawTaggedField;

/** Tagged fields that hold one 64-bit number. */
final class LongTags {
    private LongTags() {}

    static RawTaggedField field(int tag, long value) {
        return new RawTaggedField(
                tag, ByteBuffer.allocate(Long.BYTES).putLong(value).array());
    }

    static OptionalLong find(int tag, List<RawTaggedField> fields) {
        for (RawTaggedField field : fields) {
            if (field.tag() == tag && field.size() == Long.BYTES) {
                return OptionalLong.of(ByteBuffer.wrap(field.data()).getLong());
            }
        }
        return OptionalLong.empty();
    }
}
