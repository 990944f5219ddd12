package dev.klamm.protocol;

import java.nio.ByteBuffer;
import java.util.OptionalLong;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.protocol.types.RawTaggedField;

/**
 * The ApiVersions request by which one broker asks whether one life of another still runs. A later life, which listens
 * at the same address, answers STALE_BROKER_EPOCH. Kafka ignores the field that names the life.
 */
public final class Ping {
    /** The first with tagged fields. */
    public static final short VERSION = 3;

    private Ping() {}

    public static ApiVersionsRequestData of(long brokerEpoch) {
        var request =
                new ApiVersionsRequestData().setClientSoftwareName("klamm").setClientSoftwareVersion("ping");
        byte[] epoch = ByteBuffer.allocate(Long.BYTES).putLong(brokerEpoch).array();
        request.unknownTaggedFields().add(new RawTaggedField(Field.FIRST_OWN_TAG, epoch));
        return request;
    }

    /** Empty for any other ApiVersions request. */
    public static OptionalLong brokerEpochIn(ApiVersionsRequestData request) {
        for (RawTaggedField field : request.unknownTaggedFields()) {
            if (field.tag() == Field.FIRST_OWN_TAG && field.size() == Long.BYTES) {
                return OptionalLong.of(ByteBuffer.wrap(field.data()).getLong());
            }
        }
        return OptionalLong.empty();
    }
}
