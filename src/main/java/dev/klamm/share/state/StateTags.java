package dev.klamm.share.state;

import dev.klamm.protocol.codec.Field;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.kafka.common.protocol.types.RawTaggedField;
import org.jspecify.annotations.Nullable;

/** What Kafka's requests about share state lack, as one tagged field with a row of numbers. A later release may add to the row. */
final class StateTags {
    private StateTags() {}

    static void put(List<RawTaggedField> fields, long... numbers) {
        ByteBuffer bytes = ByteBuffer.allocate(numbers.length * Long.BYTES);
        bytes.asLongBuffer().put(numbers);
        fields.add(new RawTaggedField(Field.FIRST_OWN_TAG, bytes.array()));
    }

    /** The first {@code count} numbers, or null if the field is missing or has fewer. */
    static long @Nullable [] get(List<RawTaggedField> fields, int count) {
        for (RawTaggedField field : fields) {
            if (field.tag() == Field.FIRST_OWN_TAG && field.size() >= count * Long.BYTES) {
                var numbers = new long[count];
                ByteBuffer.wrap(field.data()).asLongBuffer().get(numbers);
                return numbers;
            }
        }
        return null;
    }
}
