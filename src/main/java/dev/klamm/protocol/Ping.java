package dev.klamm.protocol;

import static dev.klamm.protocol.LongTags.field;
import static dev.klamm.protocol.LongTags.find;

import dev.klamm.protocol.codec.Field;
import java.util.OptionalLong;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.ApiVersionsResponseData;

/**
 * The ApiVersions request by which one broker checks that a given incarnation of another still runs. A later
 * incarnation at the same address returns STALE_BROKER_EPOCH. The response also carries the sender's lease, and both
 * messages have fields that reveal a link that works in only one direction. Kafka ignores the tagged fields.
 */
public final class Ping {
    /** The first version with tagged fields. */
    public static final short VERSION = 3;

    private static final int BROKER_EPOCH_TAG = Field.FIRST_OWN_TAG;
    private static final int SENDER_TAG = Field.FIRST_OWN_TAG + 1;
    private static final int CALLABLE_TAG = Field.FIRST_OWN_TAG + 2;
    private static final int LEASE_TAG = Field.FIRST_OWN_TAG;
    private static final int UNANSWERED_TAG = Field.FIRST_OWN_TAG + 1;

    private Ping() {}

    public static ApiVersionsRequestData of(long brokerEpoch) {
        var request =
                new ApiVersionsRequestData().setClientSoftwareName("klamm").setClientSoftwareVersion("ping");
        request.unknownTaggedFields().add(field(BROKER_EPOCH_TAG, brokerEpoch));
        return request;
    }

    /** A ping that also asks for a lease. {@code callable}: the sender has just reached its own advertised address. */
    public static ApiVersionsRequestData from(int senderId, long brokerEpoch, boolean callable) {
        ApiVersionsRequestData request = of(brokerEpoch);
        request.unknownTaggedFields().add(field(SENDER_TAG, senderId));
        if (callable) {
            request.unknownTaggedFields().add(field(CALLABLE_TAG, 1));
        }
        return request;
    }

    /**
     * The response to a ping.
     *
     * @param leaseMs counts from when the ping was sent, and is 0 for none
     * @param unansweredMs for how long the sender has not responded to this broker's own pings
     */
    public static ApiVersionsResponseData answer(long leaseMs, long unansweredMs) {
        var response = new ApiVersionsResponseData();
        response.unknownTaggedFields().add(field(LEASE_TAG, leaseMs));
        response.unknownTaggedFields().add(field(UNANSWERED_TAG, unansweredMs));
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

    /** Empty if the responding broker has no leases, as is the case with Kafka. */
    public static OptionalLong leaseMsIn(ApiVersionsResponseData response) {
        return find(LEASE_TAG, response.unknownTaggedFields());
    }

    public static boolean isSenderCallable(ApiVersionsRequestData request) {
        return find(CALLABLE_TAG, request.unknownTaggedFields()).isPresent();
    }

    /** 0 if the response lacks the field. */
    public static long unansweredMsIn(ApiVersionsResponseData response) {
        return find(UNANSWERED_TAG, response.unknownTaggedFields()).orElse(0);
    }
}
