package dev.klamm.zookeeper;

import dev.klamm.config.DirectoryLock;
import dev.klamm.config.StartupException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.OptionalInt;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The embedded server's directory, locked against a second server and tied to the role that it was made for. */
final class DataDirectory {
    private static final Logger LOG = LoggerFactory.getLogger(DataDirectory.class);

    private final Path path;
    private final DirectoryLock lock;

    private DataDirectory(Path path, DirectoryLock lock) {
        this.path = path;
        this.lock = lock;
    }

    /** The member id is empty for a lone server. */
    static DataDirectory claim(Path path, OptionalInt memberId) {
        DataDirectory directory = null;
        try {
            directory = lock(Files.createDirectories(path).toRealPath());
            directory.requireRole(memberId);
            return directory;
        } catch (IOException e) {
            if (directory != null) {
                directory.close();
            }
            throw new StartupException(
                    "The embedded ZooKeeper cannot use " + path + " (" + e + ").",
                    "Make it a directory that this user may write to, or set zookeeper.embedded.dir.",
                    e);
        }
    }

    Path path() {
        return path;
    }

    void close() {
        try {
            lock.close();
        } catch (IOException e) {
            LOG.warn("Could not unlock {}: {}", path, e.toString());
        }
    }

    private static DataDirectory lock(Path path) throws IOException {
        return new DataDirectory(
                path,
                DirectoryLock.tryAcquire(path)
                        .orElseThrow(
                                () -> new StartupException(
                                        "The ZooKeeper directory " + path + " is in use by another broker.",
                                        "Stop that broker, or give this one a directory of its own with log.dirs or zookeeper.embedded.dir.")));
    }

    /** A member's data served alone would be a second cluster with the first one's id. */
    private void requireRole(OptionalInt memberId) throws IOException {
        Path file = path.resolve("myid");
        String stored = Files.exists(file) ? Files.readString(file).strip() : "";
        String wanted = memberId.isPresent() ? Integer.toString(memberId.getAsInt()) : "";
        if (stored.equals(wanted)) {
            return;
        }
        if (!stored.isEmpty()) {
            close();
            throw new StartupException(
                    "The ZooKeeper directory " + path + " belongs to member " + stored + " of an ensemble.",
                    "Start it with that broker.id and its zookeeper.embedded.servers, or use another directory.");
        }
        Files.writeString(file, wanted + "\n");
    }
}
