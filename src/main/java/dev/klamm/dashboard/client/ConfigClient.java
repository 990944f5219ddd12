package dev.klamm.dashboard.client;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import dev.klamm.config.DescribedSetting.Layer;
import dev.klamm.config.DescribedSetting.Level;
import dev.klamm.config.ReportedSettings;
import dev.klamm.protocol.Apis;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.message.DescribeConfigsRequestData;
import org.apache.kafka.common.message.DescribeConfigsRequestData.DescribeConfigsResource;
import org.apache.kafka.common.message.DescribeConfigsResponseData.DescribeConfigsResourceResult;
import org.apache.kafka.common.message.IncrementalAlterConfigsRequestData;
import org.apache.kafka.common.message.IncrementalAlterConfigsRequestData.AlterConfigsResource;
import org.apache.kafka.common.message.IncrementalAlterConfigsRequestData.AlterableConfig;
import org.jspecify.annotations.Nullable;

/** Describes and changes the settings of topics, groups, brokers and loggers. */
public record ConfigClient(ClusterClient client) {
    /** The values of {@code configSource} in a DescribeConfigs response. */
    public static final byte OF_TOPIC = 1;

    public static final byte OF_BROKER_LIVE = 2;
    public static final byte OF_CLUSTER_LIVE = 3;
    public static final byte OF_BROKER_START = 4;
    private static final byte OF_GROUP = 8;

    private static final int DESCRIBE_VERSION = 4;
    private static final int ALTER_VERSION = 1;
    private static final byte SET = 0;
    private static final byte DELETE = 1;

    /** Leaves out a topic that does not exist. {@code withDetails} adds the synonyms and documentation. */
    public Future<Map<ConfigResource, List<DescribeConfigsResourceResult>>> describe(
            Collection<ConfigResource> resources, boolean withDetails) {
        Map<ConfigResource, List<DescribeConfigsResourceResult>> found = new HashMap<>();
        return sendToOwners(resources, (owner, owned) -> {
                    var request = new DescribeConfigsRequestData()
                            .setIncludeSynonyms(withDetails)
                            .setIncludeDocumentation(withDetails)
                            .setResources(owned.stream()
                                    .map(resource -> asked(resource, null))
                                    .toList());
                    return client.sendRead(owner, Apis.DESCRIBE_CONFIGS, DESCRIBE_VERSION, request)
                            .map(response -> {
                                for (var result : response.results()) {
                                    if (KafkaErrors.checkUnlessGone(result.errorCode(), result.errorMessage())) {
                                        var type = ConfigResource.Type.forId(result.resourceType());
                                        found.put(new ConfigResource(type, result.resourceName()), result.configs());
                                    }
                                }
                                return response;
                            });
                })
                .map(found);
    }

    /** These settings of a topic or a broker, with their synonyms. */
    public Future<ReportedSettings> report(ConfigResource resource, Stream<String> keys) {
        var request = new DescribeConfigsRequestData()
                .setIncludeSynonyms(true)
                .setResources(List.of(asked(resource, ReportedSettings.withFallbacks(keys))));
        return client.sendRead(ownerOf(resource), Apis.DESCRIBE_CONFIGS, DESCRIBE_VERSION, request)
                .map(response -> {
                    var result = response.results().get(0);
                    KafkaErrors.check(result.errorCode(), result.errorMessage());
                    return reported(result.configs());
                });
    }

    /** The same for each of these brokers. One that does not answer is left out. */
    public Future<Map<Integer, ReportedSettings>> reportOfEach(List<Integer> brokers, Collection<String> keys) {
        Map<Integer, ReportedSettings> found = new HashMap<>();
        return Future.join(brokers.stream()
                        .map(id -> report(new ConfigResource(ConfigResource.Type.BROKER, id.toString()), keys.stream())
                                .map(settings -> found.put(id, settings)))
                        .toList())
                .transform(done -> Future.succeededFuture(found));
    }

    public static ReportedSettings reported(List<DescribeConfigsResourceResult> settings) {
        Map<String, List<Layer>> layers = new HashMap<>();
        settings.forEach(setting -> layers.put(
                setting.name(),
                setting.synonyms().stream()
                        .map(each -> new Layer(each.name(), Optional.ofNullable(each.value()), levelOf(each.source())))
                        .toList()));
        return new ReportedSettings(layers);
    }

    /** Leaves out the settings that have no value, or hide it. */
    public static Map<String, String> valuesOf(List<DescribeConfigsResourceResult> settings) {
        Map<String, String> values = new HashMap<>();
        settings.stream().filter(each -> each.value() != null).forEach(each -> values.put(each.name(), each.value()));
        return values;
    }

    public static Level levelOf(byte configSource) {
        return switch (configSource) {
            case OF_TOPIC -> Level.TOPIC;
            case OF_GROUP -> Level.GROUP;
            case OF_BROKER_LIVE -> Level.LIVE_BROKER;
            case OF_CLUSTER_LIVE -> Level.LIVE_CLUSTER;
            case OF_BROKER_START -> Level.BROKER;
            default -> Level.DEFAULT;
        };
    }

    /** An empty value removes the setting. A topic that has been deleted meanwhile is no failure. */
    public Future<?> alter(Map<ConfigResource, Map<String, Optional<String>>> changes) {
        return sendToOwners(changes.keySet(), (owner, owned) -> {
            var request = new IncrementalAlterConfigsRequestData();
            for (ConfigResource resource : owned) {
                var entry = new AlterConfigsResource()
                        .setResourceType(resource.type().id())
                        .setResourceName(resource.name());
                requireNonNull(changes.get(resource))
                        .forEach((name, value) -> entry.configs()
                                .add(new AlterableConfig()
                                        .setName(name)
                                        .setConfigOperation(value.isPresent() ? SET : DELETE)
                                        .setValue(value.orElse(null))));
                request.resources().add(entry);
            }
            return client.sendChange(owner, Apis.INCREMENTAL_ALTER_CONFIGS, ALTER_VERSION, request)
                    .map(response -> {
                        response.responses()
                                .forEach(result ->
                                        KafkaErrors.checkUnlessGone(result.errorCode(), result.errorMessage()));
                        return response;
                    });
        });
    }

    /** Null keys are all. */
    private static DescribeConfigsResource asked(ConfigResource resource, @Nullable List<String> keys) {
        return new DescribeConfigsResource()
                .setResourceType(resource.type().id())
                .setResourceName(resource.name())
                .setConfigurationKeys(keys);
    }

    /** Only a broker knows its own resources. This broker answers for all others. */
    private int ownerOf(ConfigResource resource) {
        return resource.type() == ConfigResource.Type.TOPIC
                        || resource.type() == ConfigResource.Type.GROUP
                        || resource.isDefault()
                ? client.self()
                : Integer.parseInt(resource.name());
    }

    private Future<?> sendToOwners(
            Collection<ConfigResource> resources, BiFunction<Integer, List<ConfigResource>, Future<?>> send) {
        List<Future<?>> responses = new ArrayList<>();
        resources.stream()
                .collect(groupingBy(this::ownerOf))
                .forEach((owner, owned) -> responses.add(send.apply(owner, owned)));
        return Future.join(responses);
    }
}
