package dev.klamm.cli.tool;

import static dev.klamm.ops.plan.KafkaClusterAdmin.await;
import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toMap;

import dev.klamm.config.DescribedSetting.Layer;
import dev.klamm.config.DescribedSetting.Level;
import dev.klamm.config.IgnoredGroupSetting;
import dev.klamm.config.ReportedSettings;
import dev.klamm.config.SettingRisks;
import dev.klamm.config.ValueInForce;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.AlterConfigOp.OpType;
import org.apache.kafka.clients.admin.AlterConfigsOptions;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.DescribeConfigsOptions;
import org.apache.kafka.clients.admin.ListConfigResourcesOptions;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "configs", description = "Read and change settings and log levels, with no restart.")
record ConfigsCommand(CommandSession session) {
    /** The value of a secret is null. */
    record Setting(String key, @Nullable String value, String source) {}

    /** One value of a setting, with the brokers that use it. */
    record ClusterSetting(String key, @Nullable String value, String source, List<Integer> brokers) {}

    record Resource(String type, String name) {}

    record Changed(List<String> keys) {}

    /** The options that choose the config resource. */
    static final class Owner {
        @Option(names = "--topic", paramLabel = "TOPIC", description = "A topic's settings.")
        @Nullable
        String topic;

        @Option(names = "--broker", paramLabel = "ID", description = "One broker's settings.")
        @Nullable
        Integer broker;

        @Option(names = "--cluster", description = "The settings of all brokers.")
        boolean cluster;

        @Option(names = "--loggers", paramLabel = "ID", description = "One broker's log levels, until it restarts.")
        @Nullable
        Integer loggers;

        @Option(names = "--group", paramLabel = "GROUP", description = "A group's settings. It need not exist yet.")
        @Nullable
        String group;

        @Option(
                names = "--client-metrics",
                paramLabel = "NAME",
                description = "A subscription to clients' metrics. It exists while it has a setting.")
        @Nullable
        String clientMetrics;

        ConfigResource resource(Admin admin) {
            if (group != null) {
                return new ConfigResource(ConfigResource.Type.GROUP, group);
            }
            if (clientMetrics != null) {
                return new ConfigResource(ConfigResource.Type.CLIENT_METRICS, clientMetrics);
            }
            if (topic != null) {
                return new ConfigResource(
                        ConfigResource.Type.TOPIC,
                        AdminLookups.topic(admin, topic).name());
            }
            Integer id = loggers != null ? loggers : broker;
            String name = id == null ? "" : Integer.toString(AdminLookups.broker(admin, id));
            return new ConfigResource(
                    loggers != null ? ConfigResource.Type.BROKER_LOGGER : ConfigResource.Type.BROKER, name);
        }
    }

    private static final String DEFAULT = "default";
    private static final String ALL_DEFAULT = "Every setting is at its default.";
    private static final int BROKER_TIMEOUT_MS = 5000;

    @Command(description = "List the groups that have settings, and the subscriptions to clients' metrics.")
    void list() {
        var types = Set.of(ConfigResource.Type.GROUP, ConfigResource.Type.CLIENT_METRICS);
        session.print(
                await(session.admin()
                                .listConfigResources(types, new ListConfigResourcesOptions())
                                .all())
                        .stream()
                        .map(each -> new Resource(
                                source(each.type() == ConfigResource.Type.GROUP ? Level.GROUP : Level.CLIENT_METRICS),
                                each.name()))
                        .sorted(comparing(Resource::type).thenComparing(Resource::name))
                        .toList(),
                "No group has settings, and there is no subscription.");
    }

    @Command(description = "List the settings that are not at their defaults, and where each comes from.")
    void describe(
            @ArgGroup(multiplicity = "1") Owner owner,
            @Option(names = "--all", description = "Include those at their defaults.") boolean all) {
        ConfigResource resource = owner.resource(session.admin());
        if (owner.cluster) {
            session.print(
                    ofCluster(resource).stream()
                            .filter(setting -> all || !setting.source().equals(DEFAULT))
                            .toList(),
                    ALL_DEFAULT);
        } else {
            session.print(
                    settings(session.admin(), resource).stream()
                            .filter(setting -> all || !setting.source().equals(DEFAULT))
                            .toList(),
                    ALL_DEFAULT);
        }
    }

    @Command(description = "Set values. The other settings stay as they are.")
    void set(
            @ArgGroup(multiplicity = "1") Owner owner,
            @Parameters(paramLabel = "KEY=VALUE", arity = "1..*") Map<String, String> values,
            @Mixin ConfirmationOptions confirmation) {
        Map<String, Optional<String>> changes = new LinkedHashMap<>();
        values.forEach((key, value) -> changes.put(key, Optional.of(value)));
        alter(owner, "Set", changes, confirmation);
    }

    @Command(description = "Take values back, so that those beneath them apply again.")
    void unset(
            @ArgGroup(multiplicity = "1") Owner owner,
            @Parameters(paramLabel = "KEY", arity = "1..*") List<String> keys,
            @Mixin ConfirmationOptions confirmation) {
        Map<String, Optional<String>> changes = new LinkedHashMap<>();
        keys.forEach(key -> changes.put(key, Optional.empty()));
        alter(owner, "Unset", changes, confirmation);
    }

    static List<Setting> settings(Admin admin, ConfigResource resource) {
        var configs = await(admin.describeConfigs(List.of(resource)).all());
        return Objects.requireNonNull(configs.get(resource)).entries().stream()
                .map(entry -> new Setting(entry.name(), entry.value(), source(level(entry.source()))))
                .sorted(comparing(Setting::key))
                .toList();
    }

    /** A value that is set for all brokers is listed even if none uses it. */
    private List<ClusterSetting> ofCluster(ConfigResource allBrokers) {
        Map<String, ReportedSettings> reported = reported(allBrokers);
        Map<Integer, ReportedSettings> brokers = new HashMap<>();
        reported.forEach((name, settings) -> brokers.put(Integer.valueOf(name), settings));
        List<ClusterSetting> rows = new ArrayList<>();
        ValueInForce.clusterWide()
                .forEach(setting -> ValueInForce.of(setting, brokers)
                        .forEach(used -> rows.add(new ClusterSetting(
                                setting.key(), used.value(), source(used.level()), used.brokers()))));
        for (Setting stored : settings(session.admin(), allBrokers)) {
            if (rows.stream().noneMatch(row -> stored.equals(new Setting(row.key(), row.value(), row.source())))) {
                rows.add(new ClusterSetting(stored.key(), stored.value(), stored.source(), List.of()));
            }
        }
        rows.sort(comparing(ClusterSetting::key));
        return rows;
    }

    private void alter(
            Owner owner, String verb, Map<String, Optional<String>> changes, ConfirmationOptions confirmation) {
        Admin admin = session.admin();
        ConfigResource resource = owner.resource(admin);
        boolean holdsRecords = owner.topic != null || resource.type() == ConfigResource.Type.BROKER;
        if (holdsRecords && changes.keySet().stream().anyMatch(SettingRisks::covers)) {
            List<String> risks =
                    SettingRisks.of(resource, changes, reported(resource).values());
            risks.forEach(risk -> session.note("Warning: " + risk));
            // These commands need no --yes in a script, so only a person who sees the warning is asked.
            Terminal terminal = session.terminal;
            if (!risks.isEmpty() && terminal.inIsTty() && terminal.outIsTty() && terminal.errIsTty()) {
                confirmation.isGiven(session, "Go ahead?");
            }
        }
        List<AlterConfigOp> operations = new ArrayList<>();
        changes.forEach((key, value) -> operations.add(new AlterConfigOp(
                new ConfigEntry(key, value.orElse(null)), value.isPresent() ? OpType.SET : OpType.DELETE)));
        var options = new AlterConfigsOptions().validateOnly(confirmation.dryRun);
        await(admin.incrementalAlterConfigs(Map.of(resource, operations), options)
                .all());
        List<String> keys = List.copyOf(changes.keySet());
        keys.stream()
                .filter(key ->
                        owner.group != null && IgnoredGroupSetting.named(key).isPresent())
                .forEach(key -> session.note("Warning: " + key + " has no effect in Klamm."));
        String done = confirmation.dryRun ? "Would " + verb.toLowerCase(Locale.ROOT) : verb;
        session.done(done + " " + String.join(", ", keys) + ".", new Changed(keys));
    }

    /** By name, the settings of the topic or of each broker that the resource stands for, if it answers. */
    private Map<String, ReportedSettings> reported(ConfigResource resource) {
        List<ConfigResource> affected = resource.isDefault()
                ? AdminLookups.brokers(session.admin()).stream()
                        .map(id -> new ConfigResource(ConfigResource.Type.BROKER, id.toString()))
                        .toList()
                : List.of(resource);
        var options = new DescribeConfigsOptions().includeSynonyms(true).timeoutMs(BROKER_TIMEOUT_MS);
        Map<String, ReportedSettings> reported = new TreeMap<>();
        session.admin().describeConfigs(affected, options).values().forEach((each, answer) -> {
            try {
                reported.put(
                        each.name(),
                        new ReportedSettings(await(answer).entries().stream()
                                .collect(toMap(ConfigEntry::name, ConfigsCommand::layers))));
            } catch (TimeoutException silent) {
                session.note("The present settings of " + each.type().name().toLowerCase(Locale.ROOT) + " "
                        + each.name() + " are not known: there was no answer.");
            }
        });
        return reported;
    }

    private static List<Layer> layers(ConfigEntry entry) {
        return entry.synonyms().stream()
                .map(synonym ->
                        new Layer(synonym.name(), Optional.ofNullable(synonym.value()), level(synonym.source())))
                .toList();
    }

    private static Level level(ConfigEntry.ConfigSource source) {
        return switch (source) {
            case DYNAMIC_TOPIC_CONFIG -> Level.TOPIC;
            case DYNAMIC_GROUP_CONFIG -> Level.GROUP;
            case DYNAMIC_CLIENT_METRICS_CONFIG -> Level.CLIENT_METRICS;
            case DYNAMIC_BROKER_CONFIG -> Level.LIVE_BROKER;
            case DYNAMIC_DEFAULT_BROKER_CONFIG -> Level.LIVE_CLUSTER;
            case DYNAMIC_BROKER_LOGGER_CONFIG -> Level.LOGGER;
            case STATIC_BROKER_CONFIG -> Level.BROKER;
            default -> Level.DEFAULT;
        };
    }

    private static String source(Level level) {
        return switch (level) {
            case TOPIC -> "topic";
            case GROUP -> "group";
            case CLIENT_METRICS -> "client-metrics";
            case LIVE_BROKER -> "broker";
            case LIVE_CLUSTER -> "cluster";
            case LOGGER -> "logger";
            case BROKER -> "start-up";
            case DEFAULT -> DEFAULT;
        };
    }
}
