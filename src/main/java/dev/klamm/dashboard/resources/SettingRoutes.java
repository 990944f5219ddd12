package dev.klamm.dashboard.resources;

import dev.klamm.config.DescribedSetting.Level;
import dev.klamm.config.ReportedSettings;
import dev.klamm.config.Setting;
import dev.klamm.config.SettingRisks;
import dev.klamm.config.TopicMirror;
import dev.klamm.config.TopicSettings;
import dev.klamm.config.ValueInForce;
import dev.klamm.dashboard.client.ClusterClient;
import dev.klamm.dashboard.client.ConfigClient;
import dev.klamm.http.HttpCall;
import dev.klamm.http.HttpError;
import dev.klamm.http.Listing;
import dev.klamm.http.Page;
import dev.klamm.http.Route;
import dev.klamm.http.RouteAccess;
import dev.klamm.metadata.BrokerInfo;
import dev.klamm.monitor.BrokerReporter;
import dev.klamm.monitor.ClusterMonitor;
import io.vertx.core.Future;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.message.DescribeConfigsResponseData.DescribeConfigsResourceResult;
import org.jspecify.annotations.Nullable;

/** The settings of topics, groups, brokers and the cluster, with where each value comes from; and log levels. */
record SettingRoutes(ClusterMonitor monitor, ClusterClient client, ConfigClient configs) {
    private static final String DEFAULT = "default";
    /** Stands for a broker's file, variables and flags alike, outside that broker's own list. */
    private static final String GIVEN_AT_START = "broker";

    private static final ConfigResource ALL_BROKERS = new ConfigResource(ConfigResource.Type.BROKER, "");
    private static final Listing<Entry> SETTINGS =
            new Listing<>(Entry::name).by("name", Entry::name).by("source", Entry::source);
    private static final Listing<LogLevel> LOGGERS =
            new Listing<>(LogLevel::name).by("name", LogLevel::name).by("level", LogLevel::level);

    /** {@code byBroker} is empty unless this is a setting of the cluster, and some broker uses another value. */
    private record Entry(
            String name,
            @Nullable String value,
            @Nullable String defaultValue,
            String source,
            boolean sensitive,
            boolean editable,
            String description,
            List<BrokersValue> byBroker) {
        Entry readOnly() {
            return new Entry(name, value, defaultValue, source, sensitive, false, description, byBroker);
        }
    }

    private record BrokersValue(
            List<Integer> brokers, @Nullable String value, String source) {}

    private record LogLevel(String name, String level) {}

    private record Changes(
            @Nullable Map<String, String> set,
            @Nullable List<String> reset,
            @Nullable Boolean onlyIfSafe) {}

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
                Route.get("/group/settings", RouteAccess.DESCRIBE_GROUP_SETTINGS, this::ofGroup),
                Route.patch("/group/settings", RouteAccess.ALTER_GROUP_SETTINGS, call -> change(call, group(call))),
                Route.get("/topics/{topic}/settings", RouteAccess.DESCRIBE_TOPIC_SETTINGS, this::ofTopic),
                Route.patch(
                        "/topics/{topic}/settings",
                        RouteAccess.ALTER_TOPIC_SETTINGS,
                        call -> change(call, topic(call))));
    }

    /** DescribeConfigs for the cluster returns only what is set for all brokers, so each is asked what it uses. */
    private Future<Page<Entry>> ofCluster(HttpCall call) {
        var pager = pager(call);
        List<Integer> live = liveBrokers();
        List<Setting<?>> settings = ValueInForce.clusterWide();
        Future<Map<Integer, ReportedSettings>> reports =
                configs.reportOfEach(live, settings.stream().map(Setting::key).toList());
        return describe(ALL_BROKERS)
                .compose(stored -> reports.map(brokers -> {
                    Map<String, Entry> entries = new TreeMap<>();
                    stored.forEach(setting -> entries.put(setting.name(), entry(setting, GIVEN_AT_START)));
                    requireSome(brokers);
                    settings.forEach(setting ->
                            entries.put(setting.key(), inCluster(setting, entries.get(setting.key()), brokers)));
                    return pager.apply(entries.values().stream())
                            .withStale(live.stream()
                                    .filter(id -> !brokers.containsKey(id))
                                    .toList());
                }));
    }

    /** Its value is the one stored for all brokers, or else the one that all use, or else null. */
    private static Entry inCluster(Setting<?> setting, @Nullable Entry stored, Map<Integer, ReportedSettings> brokers) {
        List<BrokersValue> used = ValueInForce.of(setting, brokers).stream()
                .map(each -> new BrokersValue(each.brokers(), each.value(), sourceOf(each.level(), GIVEN_AT_START)))
                .toList();
        String value = stored == null ? used.get(0).value() : stored.value();
        boolean agreed = used.stream().allMatch(each -> Objects.equals(each.value(), value));
        String source = used.stream()
                .map(BrokersValue::source)
                .filter(each -> !each.equals(DEFAULT))
                .findFirst()
                .orElse(DEFAULT);
        return new Entry(
                setting.key(),
                agreed || stored != null ? value : null,
                brokers.values().stream()
                        .flatMap(broker -> broker.defaultOf(setting.key()).stream())
                        .findFirst()
                        .or(setting::defaultText)
                        .orElse(null),
                stored == null ? source : stored.source(),
                setting.sensitive(),
                true,
                setting.doc(),
                agreed ? List.of() : used);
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
                        .map(setting -> entry(setting, given.getOrDefault(setting.name(), "file"))))));
    }

    private Future<Page<Entry>> ofTopic(HttpCall call) {
        var pager = pager(call);
        return describe(topic(call)).map(settings -> {
            Map<String, String> values = ConfigClient.valuesOf(settings);
            TopicMirror tie = TopicMirror.of(values);
            Stream<Entry> unlisted = TopicSettings.SCHEMA_VALIDATION.stream()
                    .filter(setting -> !values.containsKey(setting.key()))
                    .map(setting -> atDefault(setting.setting()));
            return pager.apply(Stream.concat(settings.stream().map(setting -> entry(setting, GIVEN_AT_START)), unlisted)
                    .map(entry -> tie != null && tie.decides(entry.name()) ? entry.readOnly() : entry));
        });
    }

    private Future<Page<Entry>> ofGroup(HttpCall call) {
        var pager = pager(call);
        String type = call.choice("type", List.of("consumer", "share", "streams"));
        return describe(group(call))
                .map(settings -> pager.apply(settings.stream()
                        .filter(setting -> type == null
                                || setting.name()
                                        .replaceFirst("^errors", "share")
                                        .startsWith(type + "."))
                        .map(setting -> entry(setting, GIVEN_AT_START))));
    }

    private static ConfigResource group(HttpCall call) {
        return new ConfigResource(ConfigResource.Type.GROUP, call.text("id"));
    }

    private static Entry atDefault(Setting<?> setting) {
        String value = setting.defaultText().orElse(null);
        return new Entry(setting.key(), value, value, DEFAULT, false, true, setting.doc(), List.of());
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
        Future<List<String>> risks = Boolean.TRUE.equals(changes.onlyIfSafe())
                ? risksOf(resource, values)
                : Future.succeededFuture(List.of());
        return risks.compose(found -> {
            if (!found.isEmpty()) {
                throw HttpError.Kind.CONFIRMATION_NEEDED.because(
                        String.join(" ", found), "Nothing was changed. To go ahead, leave out onlyIfSafe.");
            }
            return configs.alter(Map.of(resource, values));
        });
    }

    private Future<List<String>> risksOf(ConfigResource resource, Map<String, Optional<String>> values) {
        List<String> keys =
                values.keySet().stream().filter(SettingRisks::covers).toList();
        if (keys.isEmpty()) {
            return Future.succeededFuture(List.of());
        }
        Future<Collection<ReportedSettings>> affected = resource.isDefault()
                ? configs.reportOfEach(liveBrokers(), keys).map(SettingRoutes::requireSome)
                : configs.report(resource, keys.stream()).map(List::of);
        return affected.map(settings -> SettingRisks.of(resource, values, settings));
    }

    private static Collection<ReportedSettings> requireSome(Map<Integer, ReportedSettings> brokers) {
        if (brokers.isEmpty()) {
            throw HttpError.unavailable("No broker has said which settings it uses.");
        }
        return brokers.values();
    }

    private List<Integer> liveBrokers() {
        return client.image().brokers().stream().map(BrokerInfo::id).toList();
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

    private static Entry entry(DescribeConfigsResourceResult setting, String ifGivenAtStart) {
        Level level = ConfigClient.levelOf(setting.configSource());
        return new Entry(
                setting.name(),
                setting.value(),
                level == Level.DEFAULT
                        ? setting.value()
                        : ConfigClient.reported(List.of(setting))
                                .defaultOf(setting.name())
                                .orElse(null),
                sourceOf(level, ifGivenAtStart),
                setting.isSensitive(),
                !setting.readOnly(),
                Objects.toString(setting.documentation(), ""),
                List.of());
    }

    private static String sourceOf(Level level, String ifGivenAtStart) {
        return switch (level) {
            case TOPIC -> "topic";
            case LIVE_BROKER -> "liveBroker";
            case LIVE_CLUSTER -> "liveCluster";
            case BROKER -> ifGivenAtStart;
            case GROUP -> "group";
            case DEFAULT, LOGGER, CLIENT_METRICS -> DEFAULT;
        };
    }
}
