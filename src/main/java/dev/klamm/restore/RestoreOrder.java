package dev.klamm.restore;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.klamm.backup.CopyFileTime;
import dev.klamm.backup.CopyFiles;
import dev.klamm.config.BrokerConfig;
import dev.klamm.config.Settings;
import dev.klamm.config.StartupException;
import dev.klamm.log.io.FileOps;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The file that makes a broker's next start take part in a restore. It lies in each log directory until that is over.
 *
 * @param clusterId null for a broker with empty disks
 * @param zooKeeper what the broker's settings named when the order was given
 * @param brokers those that the operator named; empty for those that the copies know
 * @param trustsRetention whether the retention limits of an outdated copy apply
 * @param unkeptUntilMs {@link CopyFileTime#unkeptUntilMs} at that time, since a start changes the files' times
 */
public record RestoreOrder(
        int brokerId,
        @Nullable String clusterId,
        String zooKeeper,
        List<Integer> brokers,
        boolean trustsRetention,
        long unkeptUntilMs) {
    /** Not hidden, so that {@code rm DIR/*} removes it with the logs. */
    private static final String FILE = "klamm-restore.json";

    private static final int VERSION = 1;

    public static boolean isPending(BrokerConfig config) {
        return fileOf(config).isPresent();
    }

    /** Throws {@link StartupException} if the order is garbled, or was given for another ZooKeeper. */
    public static Optional<RestoreOrder> find(BrokerConfig config) {
        Optional<RestoreOrder> found = fileOf(config).map(RestoreOrder::read);
        found.ifPresent(order -> {
            if (!order.zooKeeper.equals(zooKeeperOf(config))) {
                throw new StartupException(
                        "klamm restore was run for the ZooKeeper \"" + order.zooKeeper
                                + "\", but the settings now name \"" + zooKeeperOf(config) + "\".",
                        "Start the broker with the settings that klamm restore had, or run it again with these.");
            }
        });
        return found;
    }

    /** Throws if ZooKeeper holds another cluster, which a restore must not replace. */
    public void requireSameCluster(Optional<String> found) {
        if (clusterId != null && found.isPresent() && !found.get().equals(clusterId)) {
            throw new StartupException(
                    "Cluster " + clusterId + " is to be restored, but ZooKeeper holds cluster " + found.get()
                            + ". An empty broker creates one if it is started without klamm restore.",
                    "Stop all brokers, and empty that one's log directories. Point zookeeper.connect, if it is set, at"
                            + " an empty chroot. Then run klamm restore for each. Nothing was changed.");
        }
    }

    static String zooKeeperOf(BrokerConfig config) {
        return config.find(Settings.ZOOKEEPER_CONNECT).orElse("embedded");
    }

    void writeTo(List<Path> logDirs) throws IOException {
        JsonObject json = new JsonObject()
                .put("version", VERSION)
                .put("broker_id", brokerId)
                .put("cluster_id", clusterId)
                .put("zookeeper", zooKeeper)
                .put("brokers", new JsonArray(brokers))
                .put("trusts_retention", trustsRetention)
                .put("unkept_until_ms", unkeptUntilMs);
        for (Path logDir : logDirs) {
            FileOps.replace(logDir.resolve(FILE), ByteBuffer.wrap(json.encode().getBytes(UTF_8)));
        }
    }

    /** Removes the order, and then the backup that came with it. */
    static void removeFrom(List<Path> logDirs) throws IOException {
        for (String name : List.of(FILE, CopyFiles.BACKUP)) {
            for (Path logDir : logDirs) {
                if (Files.deleteIfExists(logDir.resolve(name))) {
                    FileOps.sync(logDir);
                }
            }
        }
    }

    private static Optional<Path> fileOf(BrokerConfig config) {
        return config.logDirs().stream()
                .map(logDir -> logDir.resolve(FILE))
                .filter(Files::exists)
                .findFirst();
    }

    private static RestoreOrder read(Path file) {
        try {
            var json = new JsonObject(Files.readString(file));
            if (json.getInteger("version") != VERSION) {
                throw new IOException("it is of another version of Klamm");
            }
            return new RestoreOrder(
                    json.getInteger("broker_id"),
                    json.getString("cluster_id"),
                    requireNonNull(json.getString("zookeeper")),
                    json.getJsonArray("brokers").stream()
                            .map(Integer.class::cast)
                            .toList(),
                    json.getBoolean("trusts_retention"),
                    json.getLong("unkept_until_ms"));
        } catch (IOException | RuntimeException e) {
            throw new StartupException(
                    file + " is garbled or cannot be read.", "Run klamm restore again, as the broker's user.", e);
        }
    }
}
