package dev.klamm.zookeeper;

import dev.klamm.config.StartupException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The embedded server's directory, locked against a second server and tied to the role that it was made for. */
final class DataDirectory {
    private static final Logger LOG = LoggerFactory.getLogger(DataDirectory.class);

    /** Closing any channel to a file drops the process's lock on it, so a second claim must not even open it. */
    private static final Set<Path> CLAIMED = ConcurrentHashMap.newKeySet();

    private final Path path;
    private final FileChannel lock;

    private DataDirectory(Path path, FileChannel lock) {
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
        CLAIMED.remove(path);
    }

    private static DataDirectory lock(Path path) throws IOException {
        if (CLAIMED.add(path)) {
            FileChannel channel = null;
            boolean locked = false;
            try {
                channel = FileChannel.open(path.resolve(".lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
                locked = channel.tryLock() != null;
                if (locked) {
                    return new DataDirectory(path, channel);
                }
            } finally {
                if (!locked) {
                    CLAIMED.remove(path);
                    if (channel != null) {
                        channel.close();
                    }
                }
            }
        }
        throw new StartupException(
                "The ZooKeeper directory " + path + " is in use by another broker.",
                "Stop that broker, or give this one its own zookeeper.embedded.dir.");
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
