package dev.klamm.controller.operations;

import dev.klamm.config.LogDirCordons;
import dev.klamm.config.Settings;
import dev.klamm.controller.mirror.BrokerSettingsReader;
import dev.klamm.controller.mirror.EntityConfig;
import dev.klamm.controller.mirror.FencedWriter;
import dev.klamm.controller.mirror.ZooKeeperMirror;
import dev.klamm.controller.term.ControllerContext;
import dev.klamm.protocol.Plans;
import dev.klamm.zookeeper.ZooKeeperClient;
import dev.klamm.zookeeper.znode.ZnodePaths;
import io.vertx.core.Future;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.kafka.common.protocol.Errors;

/** Changes a broker's {@code cordoned.log.dirs}, whether it is up or down. */
record CordonWriter(ControllerContext context, ZooKeeperClient zookeeper, BrokerSettingsReader settings) {
    private static final String KEY = Settings.CORDONED_LOG_DIRS.key();

    /** Gives the refusal, if there is one. Otherwise the mirror shows the change. */
    Future<Optional<Plans.Response>> change(Plans.AlterCordon request) {
        int id = request.broker();
        if (!exists(id)) {
            return refusal(Errors.BROKER_ID_NOT_REGISTERED, "There is no broker " + id + ".");
        }
        LogDirCordons logDirs = context.mirror().logDirsOf(id);
        String directory = request.directory();
        if (directory == null) {
            return store(id, request.cordoned() ? List.of(LogDirCordons.ALL) : List.of());
        }
        Optional<String> path = logDirs.pathOf(directory);
        if (path.isEmpty()) {
            return refusal(
                    Errors.LOG_DIR_NOT_FOUND,
                    logDirs.paths().isEmpty()
                            ? "Broker " + id
                                    + " is down, or runs Kafka or an earlier Klamm, so its directories are not known. Name none, for the whole broker."
                            : "Broker " + id + " has no such log directory. It has "
                                    + String.join(", ", logDirs.paths()) + ".");
        }
        Set<String> paths = new TreeSet<>();
        context.mirror().cordons().stream()
                .filter(cordon -> cordon.broker() == id)
                .forEach(cordon -> paths.addAll(cordon.directories()));
        boolean changed = request.cordoned() ? paths.add(path.get()) : paths.remove(path.get());
        return changed ? store(id, List.copyOf(paths)) : Future.succeededFuture(Optional.empty());
    }

    /** Whether the broker is up, has settings of its own, or holds a replica. */
    boolean exists(int id) {
        ZooKeeperMirror mirror = context.mirror();
        return mirror.registrations().containsKey(id)
                || !mirror.settingsOf(id).isEmpty()
                || mirror.partitions().stream().anyMatch(partition -> partition.isOn(id));
    }

    private Future<Optional<Plans.Response>> store(int id, List<String> value) {
        return EntityConfig.read(zookeeper, ZnodePaths.BROKER_ENTITIES, Integer.toString(id))
                .compose(config -> {
                    if (config.values().isEmpty()) {
                        return refusal(
                                Errors.INVALID_CONFIG,
                                "The znode of broker " + id + "'s settings is malformed. Fix or delete it.");
                    }
                    Map<String, String> values = new HashMap<>(config.values().get());
                    // An empty value is needed only to override the broker's file.
                    if (value.isEmpty()
                            && context.mirror().logDirsOf(id).atStart().isEmpty()) {
                        values.remove(KEY);
                    } else {
                        values.put(KEY, String.join(",", value));
                    }
                    return context.writer()
                            .write(List.of(new FencedWriter.Unit(
                                    config.change(values), settings::markStale, settings::markStale)))
                            .compose(stored -> settings.refresh())
                            .map(Optional.empty());
                });
    }

    private static Future<Optional<Plans.Response>> refusal(Errors error, String cause) {
        return Future.succeededFuture(Optional.of(Plans.Response.refusal(error, cause)));
    }
}
