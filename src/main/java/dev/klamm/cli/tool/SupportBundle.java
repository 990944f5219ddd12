package dev.klamm.cli.tool;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.klamm.cli.tool.CommandFailure.Kind;
import dev.klamm.json.JsonMapper;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.json.Json;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ListGroupsResult;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.clients.admin.ListTransactionsOptions;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.config.ConfigResource;

/**
 * The archive of {@code klamm doctor --bundle}. It reads no record, no znode and no offset's metadata, and brokers give
 * nobody the value of a password. What a cluster in trouble does not give is listed as missing.
 */
final class SupportBundle {
    /** The user, the password and the query of a URL, which settings that are not passwords may hold. */
    private static final Pattern SECRET_IN_URL = Pattern.compile("(?<=://)\\S*(?=@)|(?<=\\?)\\S+");

    private final CommandSession session;
    private final Map<String, Object> files = new TreeMap<>();

    /** The admin client's thread adds to it too. */
    private final Map<String, String> missing = new ConcurrentSkipListMap<>();

    SupportBundle(CommandSession session) {
        this.session = session;
    }

    void write(Path file, JsonObject health, byte[] details) {
        files.put("findings", health);
        if (details.length == 0) {
            missing.put(
                    "brokers, timeline, topics",
                    "They need DescribeConfigs on the cluster and Describe on every topic.");
        } else {
            new JsonObject(Buffer.buffer(details)).forEach(part -> files.put(part.getKey(), part.getValue()));
        }
        gather();
        files.put("missing", missing);
        try (var zip = new ZipOutputStream(Files.newOutputStream(file, StandardOpenOption.CREATE_NEW))) {
            for (Map.Entry<String, Object> each : files.entrySet()) {
                zip.putNextEntry(new ZipEntry(each.getKey() + ".json"));
                zip.write(Json.encodePrettily(each.getValue()).getBytes(UTF_8));
            }
        } catch (IOException e) {
            throw new CommandFailure(
                    Kind.FAILED,
                    "Cannot write " + file + ": " + e + ".",
                    "Name a file in a directory that you may write to.");
        }
        session.note(
                "Wrote " + file + (missing.isEmpty() ? "." : ", without: " + String.join(", ", missing.keySet()) + ".")
                        + " It names topics, groups and hosts, so look into it before you share it.");
    }

    /** All are asked for at once, so that an unreachable cluster costs one timeout and not one for each. */
    private void gather() {
        Admin admin = session.admin();
        Map<String, CompletionStage<?>> parts = new TreeMap<>();
        parts.put(
                partOf(ConfigResource.Type.BROKER),
                admin.describeCluster()
                        .nodes()
                        .toCompletionStage()
                        .thenCompose(nodes -> settingsOf(
                                ConfigResource.Type.BROKER, nodes.stream().map(Node::idString))));
        parts.put(
                partOf(ConfigResource.Type.TOPIC),
                admin.listTopics(new ListTopicsOptions().listInternal(true))
                        .names()
                        .toCompletionStage()
                        .thenCompose(names -> settingsOf(ConfigResource.Type.TOPIC, names.stream())));
        ListGroupsResult groups = admin.listGroups();
        parts.put(
                "groups",
                groups.valid()
                        .toCompletionStage()
                        .thenCombine(groups.errors().toCompletionStage(), (listed, failures) -> {
                            failures.forEach(failure -> noteIncomplete("groups", failure));
                            return asText(listed);
                        }));
        parts.put(
                "moves",
                admin.listPartitionReassignments()
                        .reassignments()
                        .toCompletionStage()
                        .thenApply(moves -> asText(moves.entrySet())));
        parts.put(
                "transactions",
                admin.listTransactions(new ListTransactionsOptions().filterStates(List.of(TransactionState.ONGOING)))
                        .all()
                        .toCompletionStage()
                        .thenApply(SupportBundle::asText));
        parts.forEach((name, part) -> {
            try {
                files.put(name, part.toCompletableFuture().join());
            } catch (CompletionException e) {
                missing.put(name, String.valueOf(e.getCause()));
            }
        });
    }

    /** By the name of the broker or topic. One that gives none has the reason in their place. */
    private CompletionStage<Map<String, Object>> settingsOf(ConfigResource.Type type, Stream<String> names) {
        String part = partOf(type);
        Map<String, Object> settings = new ConcurrentSkipListMap<>();
        var described = session.admin()
                .describeConfigs(
                        names.map(name -> new ConfigResource(type, name)).toList())
                .values();
        return CompletableFuture.allOf(described.entrySet().stream()
                        .map(each -> each.getValue()
                                .toCompletionStage()
                                .handle((config, failure) -> settings.put(
                                        each.getKey().name(),
                                        failure == null ? valuesSetIn(config, type) : noteIncomplete(part, failure)))
                                .toCompletableFuture())
                        .toArray(CompletableFuture<?>[]::new))
                .thenApply(done -> settings);
    }

    private static String partOf(ConfigResource.Type type) {
        return JsonMapper.nameOf(type) + "-settings";
    }

    /** Lists the part as missing with its first failure, and returns this failure in words. */
    private String noteIncomplete(String part, Throwable failure) {
        missing.putIfAbsent("some " + part, failure.toString());
        return failure.toString();
    }

    private static Map<String, String> valuesSetIn(Config config, ConfigResource.Type type) {
        Map<String, String> values = new TreeMap<>();
        for (ConfigEntry entry : config.entries()) {
            boolean own = type == ConfigResource.Type.TOPIC
                    ? entry.source() == ConfigEntry.ConfigSource.DYNAMIC_TOPIC_CONFIG
                    : !entry.isDefault();
            if (own) {
                values.put(
                        entry.name(),
                        entry.isSensitive() || entry.value() == null
                                ? "(hidden)"
                                : SECRET_IN_URL.matcher(entry.value()).replaceAll("(hidden)"));
            }
        }
        return values;
    }

    private static List<String> asText(Collection<?> items) {
        return items.stream().map(String::valueOf).sorted().toList();
    }
}
