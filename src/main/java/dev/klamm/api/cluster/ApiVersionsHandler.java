package dev.klamm.api.cluster;

import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.ApiHandler;
import dev.klamm.config.KlammVersion;
import dev.klamm.loop.BatchingLoop;
import dev.klamm.metadata.BrokerIdentity;
import dev.klamm.metadata.Features;
import dev.klamm.network.ApiBinding;
import dev.klamm.network.RequestContext;
import dev.klamm.protocol.Api;
import dev.klamm.protocol.Apis;
import dev.klamm.protocol.Mirrors;
import dev.klamm.protocol.Ping;
import dev.klamm.protocol.Plans;
import dev.klamm.protocol.RegistryCalls;
import dev.klamm.protocol.ShareProgress;
import dev.klamm.protocol.VersionProbe;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.ApiVersionsResponseData;
import org.apache.kafka.common.message.ApiVersionsResponseData.ApiVersion;
import org.apache.kafka.common.message.ApiVersionsResponseData.FinalizedFeatureKey;
import org.apache.kafka.common.message.ApiVersionsResponseData.SupportedFeatureKey;
import org.apache.kafka.common.protocol.Errors;

/** Advertises exactly those of Kafka's requests that have a handler, and the feature flags. */
final class ApiVersionsHandler implements ApiHandler<ApiVersionsRequestData, ApiVersionsResponseData> {
    private static final short FIRST_VERSION_WITH_SOFTWARE = 3;
    /** Older clients throw on a supported feature whose range starts at level 0. */
    private static final short FIRST_VERSION_WITH_LEVEL_ZERO = 4;

    private static final int NO_NODE = -1;
    private static final Pattern SOFTWARE = Pattern.compile("[a-zA-Z0-9](?:[a-zA-Z0-9.-]*[a-zA-Z0-9])?");

    private record Feature(String name, short level) {}

    private static final List<Feature> FEATURES = List.of(
            new Feature("group.version", (short) 1),
            new Feature("share.version", (short) 2),
            new Feature("streams.version", (short) 1),
            new Feature("transaction.version", (short) 2));

    private final BrokerIdentity identity;
    private final Features features;
    private final List<Api<?, ?>> apis = new ArrayList<>(List.of(Apis.API_VERSIONS));

    ApiVersionsHandler(List<ApiBinding<?, ?>> others, BrokerIdentity identity, Features features) {
        this.identity = identity;
        this.features = features;
        others.stream().map(ApiBinding::api).filter(api -> !api.isOwn()).forEach(apis::add);
        apis.sort(Comparator.comparingInt(Api::key));
    }

    /** Anyone may send this. */
    @Override
    public Future<ApiVersionsResponseData> authorize(
            ApiVersionsRequestData request, AccessContext<ApiVersionsRequestData, ApiVersionsResponseData> access) {
        return access.proceed(request);
    }

    @Override
    public Future<ApiVersionsResponseData> handle(ApiVersionsRequestData request, RequestContext context) {
        if (Ping.brokerEpochIn(request).isPresent()) {
            var source = PingResponses.Source.of(context.connection());
            return Future.fromCompletionStage(
                            identity.registered(), context.connection().context())
                    .map(registered -> PingResponses.to(
                            request,
                            source,
                            context.connection().isBroker(),
                            identity,
                            BatchingLoop.current().nowMs()));
        }
        Errors error = check(request, context.version());
        if (error != Errors.NONE) {
            return Future.succeededFuture(new ApiVersionsResponseData().setErrorCode(error.code()));
        }
        var response = new ApiVersionsResponseData();
        apis.stream()
                .filter(this::isAdvertised)
                .forEach(api -> response.apiKeys().add(describe(api)));
        if (context.version() >= FIRST_VERSION_WITH_SOFTWARE) {
            context.connection().identify(request.clientSoftwareName(), request.clientSoftwareVersion());
            addFeatures(response, context.version());
            Plans.PROBE.respond(request, response);
            VersionProbe.respond(request, response, KlammVersion.CURRENT);
            Mirrors.PROBE.respond(request, response);
            RegistryCalls.PROBE.respond(request, response);
            ShareProgress.PROBE.respond(request, response);
        }
        return Future.succeededFuture(response);
    }

    private Errors check(ApiVersionsRequestData request, short version) {
        if (version >= FIRST_VERSION_WITH_SOFTWARE
                && !(SOFTWARE.matcher(request.clientSoftwareName()).matches()
                        && SOFTWARE.matcher(request.clientSoftwareVersion()).matches())) {
            return Errors.INVALID_REQUEST;
        }
        if ((request.clusterId() == null) != (request.nodeId() == NO_NODE)) {
            return Errors.INVALID_REQUEST;
        }
        // A client that expects another broker is using an address that has been reassigned to this one (KIP-1242).
        boolean meantThisBroker = request.clusterId() == null
                || (request.clusterId().equals(identity.clusterId()) && request.nodeId() == identity.id());
        return meantThisBroker ? Errors.NONE : Errors.REBOOTSTRAP_REQUIRED;
    }

    /** Telemetry has no feature flag: a client that sees its requests sends them. */
    private boolean isAdvertised(Api<?, ?> api) {
        return features.isFinalized()
                || (api.key() != Apis.GET_TELEMETRY_SUBSCRIPTIONS.key() && api.key() != Apis.PUSH_TELEMETRY.key());
    }

    private static ApiVersion describe(Api<?, ?> api) {
        return new ApiVersion()
                .setApiKey(api.key())
                .setMinVersion(api.oldestVersion())
                .setMaxVersion(api.latestVersion());
    }

    /** Clients keep the features of the highest epoch seen. Finalization is irreversible, so two epochs suffice. */
    private void addFeatures(ApiVersionsResponseData response, short version) {
        boolean finalized = features.isFinalized();
        response.setFinalizedFeaturesEpoch(finalized ? 1 : 0);
        for (Feature feature : FEATURES) {
            if (version >= FIRST_VERSION_WITH_LEVEL_ZERO) {
                response.supportedFeatures()
                        .add(new SupportedFeatureKey().setName(feature.name()).setMaxVersion(feature.level()));
            }
            if (finalized) {
                response.finalizedFeatures()
                        .add(new FinalizedFeatureKey()
                                .setName(feature.name())
                                .setMinVersionLevel(feature.level())
                                .setMaxVersionLevel(feature.level()));
            }
        }
    }
}
