package dev.klamm.log.dir;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.klamm.log.files.PartitionFolder;
import dev.klamm.log.io.FileOps;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A folder of records that a broker has set aside. No broker reads, changes or deletes one, so another process may list
 * and remove them while the broker runs. The methods that declare an IOException block.
 */
public record StrayFolder(Path path, long sizeBytes, Instant since) {

    /** In the order of their names. */
    public static List<StrayFolder> listIn(Path logDirectory) throws IOException {
        List<StrayFolder> found = new ArrayList<>();
        for (Path entry : FileOps.list(logDirectory).stream().sorted().toList()) {
            at(entry).ifPresent(found::add);
        }
        return found;
    }

    /** Empty for anything but a stray folder, such as a link that has the name of one. */
    static Optional<StrayFolder> at(Path path) throws IOException {
        if (!PartitionFolder.isStray(path.getFileName().toString()) || !Files.isDirectory(path, NOFOLLOW_LINKS)) {
            return Optional.empty();
        }
        try {
            long sizeBytes = 0;
            for (Path file : FileOps.list(path)) {
                sizeBytes += file.toFile().length();
            }
            return Optional.of(new StrayFolder(
                    path, sizeBytes, Files.getLastModifiedTime(path).toInstant()));
        } catch (NoSuchFileException removedMeanwhile) {
            return Optional.empty();
        }
    }

    /** Such as {@code orders-0}. The name of a topic may be shortened, if it has more than 200 characters. */
    public String partitionName() {
        String name = path.getFileName().toString();
        return name.substring(0, name.lastIndexOf('.'));
    }

    public void remove() throws IOException {
        FileOps.deleteTree(path);
    }
}
