package dev.klamm.cli.tool;

import static dev.klamm.ops.plan.KafkaClusterAdmin.await;
import static java.util.Comparator.comparing;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.AlterConfigOp.OpType;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.ConfigResource;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "configs", description = "Read and change settings and log levels, with no restart.")
record ConfigsCommand(CommandSession session) {
    /** The value of a secret is null. */
    record Setting(String key, @Nullable String value, String source) {}

    record Changed(List<String> keys) {}

    /** The options that choose the config resource. */
    static final class Owner {
        @Option(names = "--topic", paramLabel = "TOPIC", description = "A topic's settings.")
        @Nullable
        String topic;

        @Option(names = "--broker", paramLabel = "ID", description = "One broker's settings.")
        @Nullable
        Integer broker;

        @Option(names = "--cluster", description = "The defaults for all brokers.")
        boolean cluster;

        @Option(names = "--loggers", paramLabel = "ID", description = "One broker's log levels, until it restarts.")
        @Nullable
        Integer loggers;

        ConfigResource resource(Admin admin) {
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

    @Command(description = "List the settings that are not at their defaults, and where each comes from.")
    void describe(
            @ArgGroup(multiplicity = "1") Owner owner,
            @Option(names = "--all", description = "Include those at their defaults.") boolean all) {
        session.print(
                settings(session.admin(), owner.resource(session.admin())).stream()
                        .filter(setting -> all || !setting.source().equals(DEFAULT))
                        .toList(),
                "Every setting is at its default.");
    }

    @Command(description = "Set values. The other settings stay as they are.")
    void set(
            @ArgGroup(multiplicity = "1") Owner owner,
            @Parameters(paramLabel = "KEY=VALUE", arity = "1..*") Map<String, String> values) {
        var changes = values.entrySet().stream()
                .map(each -> new AlterConfigOp(new ConfigEntry(each.getKey(), each.getValue()), OpType.SET))
                .toList();
        alter(owner, "Set", changes);
    }

    @Command(description = "Take values back, so that those beneath them apply again.")
    void unset(
            @ArgGroup(multiplicity = "1") Owner owner,
            @Parameters(paramLabel = "KEY", arity = "1..*") List<String> keys) {
        var changes = keys.stream()
                .distinct()
                .map(key -> new AlterConfigOp(new ConfigEntry(key, null), OpType.DELETE))
                .toList();
        alter(owner, "Unset", changes);
    }

    static List<Setting> settings(Admin admin, ConfigResource resource) {
        var configs = await(admin.describeConfigs(List.of(resource)).all());
        return Objects.requireNonNull(configs.get(resource)).entries().stream()
                .map(entry -> new Setting(entry.name(), entry.value(), source(entry)))
                .sorted(comparing(Setting::key))
                .toList();
    }

    private void alter(Owner owner, String verb, List<AlterConfigOp> changes) {
        Admin admin = session.admin();
        await(admin.incrementalAlterConfigs(Map.of(owner.resource(admin), changes))
                .all());
        List<String> keys =
                changes.stream().map(change -> change.configEntry().name()).toList();
        session.done(verb + " " + String.join(", ", keys) + ".", new Changed(keys));
    }

    private static String source(ConfigEntry entry) {
        return switch (entry.source()) {
            case DYNAMIC_TOPIC_CONFIG -> "topic";
            case DYNAMIC_BROKER_CONFIG -> "broker";
            case DYNAMIC_DEFAULT_BROKER_CONFIG -> "cluster";
            case DYNAMIC_BROKER_LOGGER_CONFIG -> "logger";
            case STATIC_BROKER_CONFIG -> "start-up";
            case DEFAULT_CONFIG -> DEFAULT;
            default -> "other";
        };
    }
}
