package dev.klamm.dashboard.resources;

import dev.klamm.config.Setting;
import dev.klamm.config.Settings;
import dev.klamm.dashboard.client.ClusterClient;
import dev.klamm.dashboard.client.ConfigClient;
import dev.klamm.http.HttpCall;
import dev.klamm.http.HttpError;
import dev.klamm.http.Listing;
import dev.klamm.http.Page;
import dev.klamm.http.Route;
import dev.klamm.http.RouteAccess;
import dev.klamm.monitor.BrokerReporter;
import dev.klamm.monitor.ClusterMonitor;
import dev.klamm.monitor.ClusterSnapshot;
import io.vertx.core.Future;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.message.DescribeConfigsResponseData.DescribeConfigsResourceResult;
import org.jspecify.annotations.Nullable;

/** The settings of topics, brokers and the cluster, with where each value comes from; and log levels. */
record SettingRoutes(ClusterMonitor monitor, ClusterClient client, ConfigClient configs) {
    private static final String DEFAULT = "default";
    private static final ConfigResource ALL_BROKERS = new ConfigResource(ConfigResource.Type.BROKER, "");
    private static final Listing<Entry> SETTINGS =
            new Listing<>(Entry::name).by("name", Entry::name).by("source", Entry::source);
    private static final Listing<LogLevel> LOGGERS =
            new Listing<>(LogLevel::name).by("name", LogLevel::name).by("level", LogLevel::level);

    private record Entry(
            String name,
            @Nullable String value,
            @Nullable String defaultValue,
            String source,
            boolean sensitive,
            boolean editable,
            String description) {}

    private record LogLevel(String name, String level) {}

    private record Changes(
            @Nullable Map<String, String> set, @Nullable List<String> reset) {}

    List<Route> routes() {
        return List.of(
                Route.get("/cluster/settings", RouteAccess.DESCRIBE_CLUSTER_SETTINGS, this::ofCluster),
                Route.patch("/cluster/settings", RouteAccess.ALTER_CLUSTER_SETTINGS, call -> change(call, ALL_BROKERS)),
                Route.get("/brokers/{broker}/settings", RouteAccess.DESCRIBE_CLUSTER_SETTINGS, this::ofBroker),
                Route.patch(
                        "/brokers/{broker}/settings",
                        RouteAccess.ALTER_CLUSTER_SETTINGS,
                        call -> change(call, broker(call, ConfigResource.Type.BROKER))),
                Route.get("/brokers/{broker}/loggers", RouteAccess.DESCRIBE_CLUSTER_SETTINGS, this::loggers),
                Route.patch(
                        "/brokers/{broker}/loggers",
                        RouteAccess.ALTER_CLUSTER_SETTINGS,
                        call -> change(call, broker(call, ConfigResource.Type.BROKER_LOGGER))),
                Route.get("/topics/{topic}/settings", RouteAccess.DESCRIBE_TOPIC_SETTINGS, this::ofTopic),
                Route.patch(
                        "/topics/{topic}/settings",
                        RouteAccess.ALTER_TOPIC_SETTINGS,
                        call -> change(call, topic(call))));
    }

    /** DescribeConfigs returns only the cluster-wide settings that are set, so the defaults are added here. */
    private Future<Page<Entry>> ofCluster(HttpCall call) {
        var pager = pager(call);
        return describe(ALL_BROKERS).map(stored -> {
            Map<String, Entry> entries = new TreeMap<>();
            for (Setting<?> setting : Settings.all()) {
                if (setting.scope() == Setting.Scope.CLUSTER_WIDE) {
                    String byDefault = setting.defaultText().orElse(null);
                    var entry = new Entry(
                            setting.key(), byDefault, byDefault, DEFAULT, setting.sensitive(), true, setting.doc());
                    entries.put(setting.key(), entry);
                }
            }
            for (DescribeConfigsResourceResult setting : stored) {
                String byDefault = ClusterSnapshot.ifKnown(entries.get(setting.name()), Entry::defaultValue);
                entries.put(setting.name(), entry(setting, sourceOf(setting, DEFAULT), byDefault));
            }
            return pager.apply(entries.values().stream());
        });
    }

    private Future<Page<Entry>> ofBroker(HttpCall call) {
        var pager = pager(call);
        ConfigResource broker = broker(call, ConfigResource.Type.BROKER);
        // DescribeConfigs does not tell a file from a flag. The bus does; if it fails, the source is shown as "file".
        Future<Map<String, String>> sources = monitor.settingSources(call.integer("broker"))
                .map(BrokerReporter.SettingSources::sources)
                .otherwise(Map.of());
        return describe(broker)
                .compose(settings -> sources.map(given -> pager.apply(settings.stream()
                        .map(setting -> entry(
                                setting,
                                sourceOf(setting, given.getOrDefault(setting.name(), "file")),
                                defaultOf(setting))))));
    }

    private Future<Page<Entry>> ofTopic(HttpCall call) {
        var pager = pager(call);
        return describe(topic(call))
                .map(settings -> pager.apply(settings.stream()
                        .map(setting -> entry(setting, sourceOf(setting, "broker"), defaultOf(setting)))));
    }

    private Future<Page<LogLevel>> loggers(HttpCall call) {
        var pager = LOGGERS.pager(call);
        return describe(broker(call, ConfigResource.Type.BROKER_LOGGER))
                .map(loggers ->
                        pager.apply(loggers.stream().map(logger -> new LogLevel(logger.name(), logger.value()))));
    }

    private Future<?> change(HttpCall call, ConfigResource resource) {
        Changes changes = call.body(Changes.class);
        Map<String, Optional<String>> values = new LinkedHashMap<>();
        if (changes.reset() != null) {
            changes.reset().forEach(name -> values.put(name, Optional.empty()));
        }
        if (changes.set() != null) {
            changes.set().forEach((name, value) -> {
                if (values.put(name, Optional.of(value)) != null) {
                    throw HttpError.badRequest(name + " is both set and reset.", "Choose one.");
                }
            });
        }
        call.addAuditSubject(String.join(",", values.keySet()));
        return configs.alter(Map.of(resource, values));
    }

    private ConfigResource broker(HttpCall call, ConfigResource.Type type) {
        return new ConfigResource(type, Integer.toString(BrokerRoutes.brokerOf(call, client.image())));
    }

    private ConfigResource topic(HttpCall call) {
        return new ConfigResource(
                ConfigResource.Type.TOPIC, client.topic(call.text("topic")).name());
    }

    private Future<List<DescribeConfigsResourceResult>> describe(ConfigResource resource) {
        return configs.describe(List.of(resource), true)
                .map(found -> found.getOrDefault(resource, List.of()).stream()
                        .sorted(Comparator.comparing(DescribeConfigsResourceResult::name))
                        .toList());
    }

    private static Function<Stream<Entry>, Page<Entry>> pager(HttpCall call) {
        boolean changedOnly = call.flag("changed");
        return SETTINGS.pager(call)
                .compose(all ->
                        all.filter(entry -> !changedOnly || !entry.source().equals(DEFAULT)));
    }

    private static Entry entry(DescribeConfigsResourceResult setting, String source, @Nullable String byDefault) {
        return new Entry(
                setting.name(),
                setting.value(),
                byDefault,
                source,
                setting.isSensitive(),
                !setting.readOnly(),
                Objects.toString(setting.documentation(), ""));
    }

    private static String sourceOf(DescribeConfigsResourceResult setting, String ifGivenAtStart) {
        return switch (setting.configSource()) {
            case ConfigClient.OF_TOPIC -> "topic";
            case ConfigClient.OF_BROKER_LIVE -> "liveBroker";
            case ConfigClient.OF_CLUSTER_LIVE -> "liveCluster";
            case ConfigClient.OF_BROKER_START -> ifGivenAtStart;
            default -> DEFAULT;
        };
    }

    private static @Nullable String defaultOf(DescribeConfigsResourceResult setting) {
        if (setting.configSource() == ConfigClient.OF_DEFAULT) {
            return setting.value();
        }
        return setting.synonyms().stream()
                .filter(synonym -> synonym.source() == ConfigClient.OF_DEFAULT && synonym.value() != null)
                .map(synonym -> setting.name().endsWith(".ms") && synonym.name().endsWith(".hours")
                        ? Long.toString(TimeUnit.HOURS.toMillis(Long.parseLong(synonym.value())))
                        : synonym.value())
                .findFirst()
                .orElse(null);
    }
}
