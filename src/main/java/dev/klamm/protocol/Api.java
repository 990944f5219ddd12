package dev.klamm.protocol;

import dev.klamm.protocol.codec.MessageCodec;

/**
 * One request type, with the versions that Klamm speaks. It stands in for kafka-clients' {@code ApiKeys}, which lacks
 * the controller's requests and loads every message class when it is first touched.
 */
public record Api<Q, R>(
        short key,
        String name,
        short oldestVersion,
        short latestVersion,
        short firstFlexibleVersion,
        MessageCodec<Q> request,
        MessageCodec<R> response) {

    /** Where the keys of Klamm's own requests start, far above any that Kafka uses. */
    public static final int FIRST_OWN_KEY = 10_000;

    /** Whether only Klamm's brokers and commands send it. ApiVersions does not list such a request. */
    public boolean isOwn() {
        return key >= FIRST_OWN_KEY;
    }

    public boolean supports(short version) {
        return oldestVersion <= version && version <= latestVersion;
    }

    /** Whether this version's headers end with tagged fields. */
    public boolean isFlexible(short version) {
        return version >= firstFlexibleVersion;
    }

    /** A client reads the ApiVersions response before it knows our versions, so that header has no tagged fields. */
    public boolean hasFlexibleResponseHeader(short version) {
        return isFlexible(version) && key != Apis.API_VERSIONS.key();
    }

    @Override
    public String toString() {
        return name;
    }
}
