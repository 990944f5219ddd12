package dev.klamm.dashboard.resources;

import dev.klamm.dashboard.http.Access;
import dev.klamm.dashboard.http.Call;
import dev.klamm.dashboard.http.Listing;
import dev.klamm.dashboard.http.Page;
import dev.klamm.dashboard.http.Route;
import dev.klamm.dashboard.live.Observatory;
import dev.klamm.dashboard.live.Reporter;
import dev.klamm.dashboard.wire.Brokers;
import dev.klamm.dashboard.wire.KafkaErrors;
import dev.klamm.protocol.Apis;
import io.vertx.core.Future;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.message.DescribeConfigsRequestData;
import org.apache.kafka.common.message.DescribeConfigsRequestData.DescribeConfigsResource;
import org.apache.kafka.common.message.DescribeConfigsResponseData.DescribeConfigsResourceResult;
import org.apache.kafka.common.message.DescribeConfigsResponseData.DescribeConfigsResult;
import org.apache.kafka.common.message.DescribeConfigsResponseData.DescribeConfigsSynonym;
import org.jspecify.annotations.Nullable;

/** The settings of topics and brokers, with where each value comes from. */
final class SettingRoutes {
    private static final int DESCRIBE_VERSION = 4;
    private static final String DEFAULT = "default";
    /** The protocol's ids for where a value comes from. */
    private static final byte OF_TOPIC = 1;

    private static final byte OF_BROKER_LIVE = 2;
    private static final byte OF_CLUSTER_LIVE = 3;
    private static final byte OF_BROKER_START = 4;
    private static final byte OF_DEFAULT = 5;

    private static final Listing<Entry> SETTINGS =
            new Listing<>(Entry::name).by("name", Entry::name).by("source", Entry::source);

    private record Entry(
            String name,
            @Nullable String value,
            @Nullable String defaultValue,
            String source,
            boolean sensitive,
            boolean editable,
            String description) {}

    private final Observatory figures;
    private final Brokers brokers;

    SettingRoutes(Observatory figures) {
        this.figures = figures;
        this.brokers = figures.wire();
    }

    List<Route> routes() {
        return List.of(
                Route.get("/brokers/{broker}/settings", Access.DESCRIBE_CLUSTER_SETTINGS, this::ofBroker),
                Route.get("/topics/{topic}/settings", Access.DESCRIBE_TOPIC_SETTINGS, this::ofTopic));
    }

    private Future<Page<Entry>> ofBroker(Call call) {
        var pager = pager(call);
        int id = BrokerRoutes.brokerOf(call, brokers.image());
        // The protocol does not tell a file from a flag, and a broker that is off the bus cannot either.
        Future<Map<String, String>> origins =
                figures.origins(id).map(Reporter.Origins::sources).otherwise(Map.of());
        return describe(id, ConfigResource.Type.BROKER, Integer.toString(id))
                .compose(settings -> origins.map(given -> pager.apply(settings.stream()
                        .map(setting -> entry(setting, given.getOrDefault(setting.name(), "file")))
                        .toList())));
    }

    private Future<Page<Entry>> ofTopic(Call call) {
        var pager = pager(call);
        return describe(
                        brokers.self(),
                        ConfigResource.Type.TOPIC,
                        brokers.topic(call.text("topic")).name())
                .map(settings -> pager.apply(settings.stream()
                        .map(setting -> entry(setting, "broker"))
                        .toList()));
    }

    private Future<List<DescribeConfigsResourceResult>> describe(int brokerId, ConfigResource.Type type, String name) {
        var request = new DescribeConfigsRequestData()
                .setIncludeSynonyms(true)
                .setIncludeDocumentation(true)
                .setResources(List.of(new DescribeConfigsResource()
                        .setResourceType(type.id())
                        .setResourceName(name)
                        .setConfigurationKeys(null)));
        return brokers.ask(brokerId, Apis.DESCRIBE_CONFIGS, DESCRIBE_VERSION, request)
                .map(response -> {
                    DescribeConfigsResult result = response.results().get(0);
                    KafkaErrors.check(result.errorCode(), result.errorMessage());
                    return result.configs().stream()
                            .sorted(Comparator.comparing(DescribeConfigsResourceResult::name))
                            .toList();
                });
    }

    private static Function<List<Entry>, Page<Entry>> pager(Call call) {
        boolean changedOnly = call.flag("changed");
        return SETTINGS.pager(call)
                .compose(all -> all.stream()
                        .filter(entry -> !changedOnly || !entry.source().equals(DEFAULT))
                        .toList());
    }

    private static Entry entry(DescribeConfigsResourceResult setting, String sourceAtStart) {
        String source = switch (setting.configSource()) {
            case OF_TOPIC -> "topic";
            case OF_BROKER_LIVE -> "liveBroker";
            case OF_CLUSTER_LIVE -> "liveCluster";
            case OF_BROKER_START -> sourceAtStart;
            default -> DEFAULT;
        };
        // A synonym may count in another unit, so where the default is in force, the value itself says it best.
        String byDefault = source.equals(DEFAULT)
                ? setting.value()
                : setting.synonyms().stream()
                        .filter(synonym -> synonym.source() == OF_DEFAULT
                                && synonym.value() != null
                                && sameUnit(synonym.name(), setting.name()))
                        .map(DescribeConfigsSynonym::value)
                        .findFirst()
                        .orElse(null);
        return new Entry(
                setting.name(),
                setting.value(),
                byDefault,
                source,
                setting.isSensitive(),
                !setting.readOnly(),
                Objects.toString(setting.documentation(), ""));
    }

    private static boolean sameUnit(String synonym, String name) {
        return synonym.equals(name) || !(synonym.endsWith(".hours") || synonym.endsWith(".minutes"));
    }
}
