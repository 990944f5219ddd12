package dev.klamm.protocol;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.OptionalLong;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.ApiVersionsResponseData;
import org.apache.kafka.common.protocol.types.RawTaggedField;

/**
 * The ApiVersions request by which one broker asks whether one life of another still runs. A later life, which listens
 * at the same address, answers STALE_BROKER_EPOCH. The answer also carries the sender's lease. Kafka ignores the tagged
 * fields.
 */
public final class Ping {
    /** The first with tagged fields. */
    public static final short VERSION = 3;

    private static final int BROKER_EPOCH_TAG = Field.FIRST_OWN_TAG;
    private static final int SENDER_TAG = Field.FIRST_OWN_TAG + 1;
    private static final int LEASE_TAG = Field.FIRST_OWN_TAG;

    private Ping() {}

    public static ApiVersionsRequestData of(long brokerEpoch) {
        var request =
                new ApiVersionsRequestData().setClientSoftwareName("klamm").setClientSoftwareVersion("ping");
        request.unknownTaggedFields().add(field(BROKER_EPOCH_TAG, brokerEpoch));
        return request;
    }

    /** A ping that asks for the sender's lease. */
    public static ApiVersionsRequestData from(int senderId, long brokerEpoch) {
        ApiVersionsRequestData request = of(brokerEpoch);
        request.unknownTaggedFields().add(field(SENDER_TAG, senderId));
        return request;
    }

    /** The lease counts from when the ping was sent, and is 0 for none. */
    public static ApiVersionsResponseData answer(long leaseMs) {
        var response = new ApiVersionsResponseData();
        response.unknownTaggedFields().add(field(LEASE_TAG, leaseMs));
        return response;
    }

    /** Empty for any other ApiVersions request. */
    public static OptionalLong brokerEpochIn(ApiVersionsRequestData request) {
        return find(BROKER_EPOCH_TAG, request.unknownTaggedFields());
    }

    /** -1 if the ping names no sender. */
    public static int senderOf(ApiVersionsRequestData request) {
        return (int) find(SENDER_TAG, request.unknownTaggedFields()).orElse(-1);
    }

    /** Empty where the broker that answered knows nothing of leases, as Kafka does. */
    public static OptionalLong leaseMsIn(ApiVersionsResponseData response) {
        return find(LEASE_TAG, response.unknownTaggedFields());
    }

    private static RawTaggedField field(int tag, long value) {
        return new RawTaggedField(
                tag, ByteBuffer.allocate(Long.BYTES).putLong(value).array());
    }

    private static OptionalLong find(int tag, List<RawTaggedField> fields) {
        for (RawTaggedField field : fields) {
            if (field.tag() == tag && field.size() == Long.BYTES) {
                return OptionalLong.of(ByteBuffer.wrap(field.data()).getLong());
            }
        }
        return OptionalLong.empty();
    }
}
