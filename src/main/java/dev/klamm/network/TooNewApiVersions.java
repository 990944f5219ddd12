package dev.klamm.network;

import dev.klamm.protocol.Api;
import org.apache.kafka.common.message.ApiVersionsResponseData;
import org.apache.kafka.common.message.ApiVersionsResponseData.ApiVersion;
import org.apache.kafka.common.protocol.Errors;

/** The one unsupported version that gets an answer: in the layout of v0, it tells the client which to ask in instead. */
final class TooNewApiVersions {
    private TooNewApiVersions() {}

    @SuppressWarnings("unchecked") // The decoder lets no other API through in a version that it does not support.
    static <R> R answer(Api<?, R> api) {
        var response = new ApiVersionsResponseData().setErrorCode(Errors.UNSUPPORTED_VERSION.code());
        response.apiKeys()
                .add(new ApiVersion()
                        .setApiKey(api.key())
                        .setMinVersion(api.oldestVersion())
                        .setMaxVersion(api.latestVersion()));
        return (R) response;
    }
}
