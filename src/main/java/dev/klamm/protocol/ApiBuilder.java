package dev.klamm.protocol;

import dev.klamm.protocol.codec.GeneratedCodec;
import dev.klamm.protocol.codec.MessageCodec;
import dev.klamm.protocol.codec.OldVersions;
import dev.klamm.protocol.codec.RecordCodec;
import org.apache.kafka.common.protocol.Message;

/** Builds one row of {@link Apis}. The last call says where the row's codecs come from. */
final class ApiBuilder {
    private final short key;
    private final String name;
    private short oldest;
    private short latest;
    private short firstFlexible = RecordCodec.NEVER_FLEXIBLE;

    private ApiBuilder(int key, String name) {
        this.key = (short) key;
        this.name = name;
    }

    /** The name is Kafka's, from which the names of the generated message classes follow. */
    static ApiBuilder key(int key, String name) {
        return new ApiBuilder(key, name);
    }

    /** One of Klamm's own requests. It has one version, and can grow by tagged fields. */
    static ApiBuilder ownKey(int index, String name) {
        return key(Api.FIRST_OWN_KEY + index, name).versions(0, 0).flexibleSince(0);
    }

    /** The range of versions that Klamm serves, inclusive. */
    ApiBuilder versions(int oldest, int latest) {
        this.oldest = (short) oldest;
        this.latest = (short) latest;
        return this;
    }

    /** The first version with tagged fields and compact strings. Without this call, no version has them. */
    ApiBuilder flexibleSince(int version) {
        firstFlexible = (short) version;
        return this;
    }

    /** The message classes of kafka-clients cover every version. */
    <Q extends Message, R extends Message> Api<Q, R> generated() {
        return with(new GeneratedCodec<Q>(name + "RequestData"), new GeneratedCodec<R>(name + "ResponseData"));
    }

    /** The message classes of kafka-clients cover this version and later ones, and {@link OldVersions} the rest. */
    <Q extends Message, R extends Message> Api<Q, R> generatedSince(int version) {
        return with(OldVersions.<Q>codec(name + "Request", version), OldVersions.<R>codec(name + "Response", version));
    }

    /** For a request that kafka-clients lacks: two records declare its fields. */
    <Q extends Record, R extends Record> Api<Q, R> declaredBy(Class<Q> request, Class<R> response) {
        return with(new RecordCodec<>(request, firstFlexible), new RecordCodec<>(response, firstFlexible));
    }

    private <Q, R> Api<Q, R> with(MessageCodec<Q> request, MessageCodec<R> response) {
        return new Api<>(key, name, oldest, latest, firstFlexible, request, response);
    }
}
