package dev.klamm.api.admin;

import static dev.klamm.api.access.ItemLists.concat;
import static dev.klamm.api.access.ItemLists.removeRefused;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE_CONFIGS;

import dev.klamm.admin.ConfigAdmin;
import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.ApiHandler;
import dev.klamm.config.DescribedSetting;
import dev.klamm.config.Setting;
import dev.klamm.config.TopicSettings;
import dev.klamm.network.RequestContext;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.message.DescribeConfigsRequestData;
import org.apache.kafka.common.message.DescribeConfigsRequestData.DescribeConfigsResource;
import org.apache.kafka.common.message.DescribeConfigsResponseData;
import org.apache.kafka.common.message.DescribeConfigsResponseData.DescribeConfigsResourceResult;
import org.apache.kafka.common.message.DescribeConfigsResponseData.DescribeConfigsResult;
import org.apache.kafka.common.message.DescribeConfigsResponseData.DescribeConfigsSynonym;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.DescribeConfigsResponse.ConfigType;

/** Describes the settings of topics, groups and subscriptions to clients' metrics, of this broker and its loggers, and the cluster-wide defaults. */
record DescribeConfigsHandler(ConfigAdmin admin)
        implements ApiHandler<DescribeConfigsRequestData, DescribeConfigsResponseData> {
    /** Any name has an answer for these types, of kilobytes, so a request of made-up names could fill the heap. */
    private static final int MAX_GROUPS_AND_SUBSCRIPTIONS = 2000;

    private static final ItemError TOO_MANY = new ItemError(
            Errors.INVALID_REQUEST.code(),
            "Ask for at most " + MAX_GROUPS_AND_SUBSCRIPTIONS + " groups and subscriptions at a time.");

    @Override
    public Future<DescribeConfigsResponseData> authorize(
            DescribeConfigsRequestData request,
            AccessContext<DescribeConfigsRequestData, DescribeConfigsResponseData> access) {
        var refused = removeRefused(
                request.resources(),
                resource -> ConfigResources.check(
                        access, DESCRIBE_CONFIGS, resource.resourceType(), resource.resourceName()),
                (resource, error) -> refused(resource, ItemError.of(error)));
        return access.proceed(request).map(response -> response.setResults(concat(response.results(), refused)));
    }

    @Override
    public Future<DescribeConfigsResponseData> handle(DescribeConfigsRequestData request, RequestContext context) {
        // Duplicates are dropped: a small request that repeats a resource could otherwise ask for gigabytes.
        Set<String> seen = new HashSet<>();
        List<Future<DescribeConfigsResult>> results = new ArrayList<>();
        int named = 0;
        for (DescribeConfigsResource asked : request.resources()) {
            if (seen.add(asked.resourceType() + "/" + asked.resourceName())) {
                ConfigResource resource = ConfigResources.of(asked.resourceType(), asked.resourceName());
                boolean anyNameExists = resource.type() == ConfigResource.Type.GROUP
                        || resource.type() == ConfigResource.Type.CLIENT_METRICS;
                results.add(
                        anyNameExists && ++named > MAX_GROUPS_AND_SUBSCRIPTIONS
                                ? Future.succeededFuture(refused(asked, TOO_MANY))
                                : admin.describe(resource)
                                        .map(settings -> described(asked, settings, request))
                                        .otherwise(failure -> refused(asked, ItemError.of(failure))));
            }
        }
        return Future.all(results).map(all -> new DescribeConfigsResponseData().setResults(all.list()));
    }

    private static DescribeConfigsResult described(
            DescribeConfigsResource resource, List<DescribedSetting> settings, DescribeConfigsRequestData request) {
        Set<String> keys =
                resource.configurationKeys() == null ? Set.of() : new HashSet<>(resource.configurationKeys());
        boolean ofBroker = resource.resourceType() == ConfigResource.Type.BROKER.id();
        return resultFor(resource)
                .setErrorMessage(null)
                .setConfigs(settings.stream()
                        .filter(described -> keys.isEmpty()
                                || keys.contains(described.setting().key()))
                        .map(described -> entry(described, request)
                                .setReadOnly(
                                        ofBroker
                                                ? described.setting().scope() == Setting.Scope.READ_ONLY
                                                : TopicSettings.isReadOnly(
                                                        described.setting().key())))
                        .toList());
    }

    private static DescribeConfigsResourceResult entry(DescribedSetting described, DescribeConfigsRequestData request) {
        Setting<?> setting = described.setting();
        List<DescribedSetting.Layer> layers =
                request.includeSynonyms() && described.level() != DescribedSetting.Level.LOGGER
                        ? described.layers()
                        : List.of();
        return new DescribeConfigsResourceResult()
                .setName(setting.key())
                .setValue(described.value().orElse(null))
                .setConfigSource(ConfigResources.sourceId(described.level()))
                .setIsSensitive(described.sensitive())
                .setConfigType(ConfigType.valueOf(setting.type().kind().name()).id())
                .setDocumentation(request.includeDocumentation() ? setting.doc() : null)
                .setSynonyms(layers.stream()
                        .map(layer -> new DescribeConfigsSynonym()
                                .setName(layer.key())
                                .setValue(layer.value().orElse(null))
                                .setSource(ConfigResources.sourceId(layer.level())))
                        .toList());
    }

    private static DescribeConfigsResult refused(DescribeConfigsResource resource, ItemError refusal) {
        return resultFor(resource).setErrorCode(refusal.code()).setErrorMessage(refusal.message());
    }

    private static DescribeConfigsResult resultFor(DescribeConfigsResource resource) {
        return new DescribeConfigsResult()
                .setResourceType(resource.resourceType())
                .setResourceName(resource.resourceName());
    }
}
