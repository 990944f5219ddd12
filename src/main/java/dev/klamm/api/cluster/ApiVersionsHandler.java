package dev.klamm.api.cluster;

import dev.klamm.network.RequestContext;
import dev.klamm.network.RequestHandler;
import dev.klamm.protocol.Api;
import dev.klamm.protocol.Apis;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.ApiVersionsResponseData;
import org.apache.kafka.common.message.ApiVersionsResponseData.ApiVersion;
import org.apache.kafka.common.protocol.Errors;

/** Advertises exactly the requests that have a handler. */
final class ApiVersionsHandler implements RequestHandler<ApiVersionsRequestData, ApiVersionsResponseData> {
    private static final short FIRST_VERSION_WITH_SOFTWARE = 3;
    private static final Pattern SOFTWARE = Pattern.compile("[a-zA-Z0-9](?:[a-zA-Z0-9.-]*[a-zA-Z0-9])?");

    /** Never changed once built, so all connections can send it. */
    private final ApiVersionsResponseData served = new ApiVersionsResponseData();

    ApiVersionsHandler(List<RequestHandler<?, ?>> others) {
        var apis = new ArrayList<Api<?, ?>>(List.of(Apis.API_VERSIONS));
        others.forEach(handler -> apis.add(handler.api()));
        apis.sort(Comparator.comparingInt(Api::key));
        for (Api<?, ?> api : apis) {
            // librdkafka stops compressing unless Produce is advertised from v0, though it never sends that.
            short oldest = api.key() == Apis.PRODUCE.key() ? 0 : api.oldestVersion();
            served.apiKeys()
                    .add(new ApiVersion()
                            .setApiKey(api.key())
                            .setMinVersion(oldest)
                            .setMaxVersion(api.latestVersion()));
        }
    }

    @Override
    public Api<ApiVersionsRequestData, ApiVersionsResponseData> api() {
        return Apis.API_VERSIONS;
    }

    @Override
    public Future<ApiVersionsResponseData> handle(ApiVersionsRequestData request, RequestContext context) {
        if (context.version() >= FIRST_VERSION_WITH_SOFTWARE) {
            String software = request.clientSoftwareName();
            String version = request.clientSoftwareVersion();
            if (!SOFTWARE.matcher(software).matches()
                    || !SOFTWARE.matcher(version).matches()) {
                return Future.succeededFuture(
                        new ApiVersionsResponseData().setErrorCode(Errors.INVALID_REQUEST.code()));
            }
            context.connection().identify(software, version);
        }
        return Future.succeededFuture(served);
    }
}
