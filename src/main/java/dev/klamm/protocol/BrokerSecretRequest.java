package dev.klamm.protocol;

import dev.klamm.protocol.codec.Field;
import java.util.Optional;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.protocol.types.RawTaggedField;

/**
 * The ApiVersions request with which a broker opens each of its connections. A tagged field, which Kafka ignores, holds
 * the sender's secret.
 */
public final class BrokerSecretRequest {
    /** The first version with tagged fields. */
    public static final short VERSION = 3;

    /** A {@link Ping} is an ApiVersions request too, and uses the three tags before this one. */
    private static final int SECRET_TAG = Field.FIRST_OWN_TAG + 3;

    private BrokerSecretRequest() {}

    public static ApiVersionsRequestData of(byte[] secret) {
        var request =
                new ApiVersionsRequestData().setClientSoftwareName("klamm").setClientSoftwareVersion("broker");
        request.unknownTaggedFields().add(new RawTaggedField(SECRET_TAG, secret));
        return request;
    }

    /** Empty for any other ApiVersions request. */
    public static Optional<byte[]> secretIn(ApiVersionsRequestData request) {
        return request.unknownTaggedFields().stream()
                .filter(field -> field.tag() == SECRET_TAG)
                .map(RawTaggedField::data)
                .findAny();
    }
}
