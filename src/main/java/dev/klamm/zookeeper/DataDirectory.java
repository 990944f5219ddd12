package dev.klamm.zookeeper;

import dev.klamm.config.DirectoryLock;
import dev.klamm.config.StartupException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.OptionalInt;
import org.apache.zookeeper.server.quorum.QuorumPeer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The embedded server's directory, locked against a second server and tied to the role that it was made for. */
final class DataDirectory {
    private static final Logger LOG = LoggerFactory.getLogger(DataDirectory.class);

    /** Present while the data is that of an ensemble with one member, which new members may join as a lone server's. */
    private static final String SOLE_MEMBER = "sole-member";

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

    boolean wasSoleMember() {
        return Files.exists(path.resolve(SOLE_MEMBER));
    }

    void markSoleMember() throws IOException {
        Files.writeString(path.resolve(SOLE_MEMBER), "");
    }

    /** A mark that is left over counts only if all other members lose their data, so the member goes on. */
    void clearSoleMember() {
        try {
            Files.deleteIfExists(path.resolve(SOLE_MEMBER));
        } catch (IOException e) {
            LOG.warn("Could not delete {}: {}", path.resolve(SOLE_MEMBER), e.toString());
        }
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
        if (!stored.isEmpty() && !(memberId.isEmpty() && neverJoined())) {
            close();
            throw new StartupException(
                    "The ZooKeeper directory " + path + " belongs to member " + stored + " of an ensemble.",
                    "Start it with that broker.id and its zookeeper.embedded.servers, or use another directory.");
        }
        Files.writeString(file, wanted + "\n");
    }

    /** Whether no leader, this member included, has ever begun an epoch with it. */
    private boolean neverJoined() throws IOException {
        Path epoch = path.resolve("version-2").resolve(QuorumPeer.ACCEPTED_EPOCH_FILENAME);
        return Files.exists(epoch) && Files.readString(epoch).strip().equals("0");
    }
}
