package dev.klamm.log.dir;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.klamm.config.StartupException;
import dev.klamm.log.io.FileOps;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** The ids in a log directory's {@code meta.properties}. Old versions of Kafka wrote only the broker's id. */
public record MetaProperties(
        @Nullable String clusterId,
        @Nullable Integer brokerId,
        @Nullable String directoryId) {
    public static final String FILE = "meta.properties";

    public static boolean isIn(Path directory) {
        return Files.exists(directory.resolve(FILE));
    }

    static MetaProperties read(Path directory) throws IOException {
        Path file = directory.resolve(FILE);
        if (!isIn(directory)) {
            return new MetaProperties(null, null, null);
        }
        Properties properties = new Properties();
        try (InputStream in = Files.newInputStream(file)) {
            properties.load(in);
            if (properties.getProperty("version", "0").strip().equals("1")) {
                throw belongsToKraft(directory);
            }
            if (properties.getProperty("broker.id") == null && properties.getProperty("cluster.id") == null) {
                throw new IllegalArgumentException("it names no broker and no cluster");
            }
            int brokerId =
                    Integer.parseInt(properties.getProperty("broker.id", "-1").strip());
            return new MetaProperties(
                    properties.getProperty("cluster.id"),
                    brokerId < 0 ? null : brokerId,
                    properties.getProperty("directory.id"));
        } catch (IllegalArgumentException e) {
            throw new StartupException(
                    file + " is garbled.",
                    "Restore it, with the lines version=0, broker.id=ID and cluster.id=ID of this broker.",
                    e);
        }
    }

    static StartupException belongsToKraft(Path directory) {
        return new StartupException(
                "The log directory " + directory + " belongs to a Kafka cluster that runs on KRaft.",
                "Point log.dirs at an empty directory, or at one of a broker that ran on ZooKeeper.");
    }

    public void write(Path directory) throws IOException {
        String text =
                "version=0\nbroker.id=" + brokerId + "\ncluster.id=" + clusterId + "\ndirectory.id=" + directoryId;
        FileOps.replace(directory.resolve(FILE), ByteBuffer.wrap((text + "\n").getBytes(ISO_8859_1)));
    }
}
