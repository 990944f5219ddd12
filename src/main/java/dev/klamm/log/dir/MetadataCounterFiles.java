package dev.klamm.log.dir;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.klamm.log.io.FileDescriptors;
import dev.klamm.log.io.FileOps;
import dev.klamm.loop.FaultLog;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stores the bounds of a broker's metadata counter as one line in each log directory. The line has a fixed length and
 * is overwritten in place, so a write cannot tear and needs no free space. All calls block.
 */
public final class MetadataCounterFiles {
    private static final Logger LOG = LoggerFactory.getLogger(MetadataCounterFiles.class);
    private static final FaultLog FAULTS = new FaultLog(LOG);
    private static final String FILE = ".klamm-counter";
    private static final Pattern LINE = Pattern.compile("(\\d{18}) (\\d{18})\n");

    /**
     * The counter in ZooKeeper lies between the two, unless ZooKeeper or the disks were restored to an older state.
     *
     * @param confirmed a value that ZooKeeper has stored
     * @param proposed the highest value that it may have been asked to store
     */
    public record Bounds(long confirmed, long proposed) {
        public static final Bounds NONE = new Bounds(0, 0);
    }

    /** Writes one directory's file. It always writes the newest bounds, so a delayed write cannot undo a later one. */
    static final class Writer {
        private final Path directory;
        private volatile Bounds wanted = Bounds.NONE;
        private volatile Bounds stored = Bounds.NONE;

        Writer(Path directory) {
            this.directory = directory;
        }

        /** It does not block. */
        void want(Bounds bounds) {
            wanted = bounds;
        }

        /** It does not block. */
        boolean holds(Bounds bounds) {
            return stored.equals(bounds);
        }

        /** Writes the wanted bounds. After a failure, the next call tries again. */
        synchronized void catchUp() {
            Bounds newest = wanted;
            try {
                if (!holds(newest)) {
                    write(directory, newest);
                    stored = newest;
                    FAULTS.ended(directory, "{} is written again.", directory.resolve(FILE));
                }
            } catch (IOException e) {
                FAULTS.warn(directory, "{} cannot be written: {}", directory.resolve(FILE), e.toString());
            }
        }
    }

    private MetadataCounterFiles() {}

    /** The highest confirmed value and the lowest proposed value of all directories. */
    public static Bounds read(List<Path> directories) {
        return directories.stream()
                .map(MetadataCounterFiles::read)
                .reduce((one, other) -> new Bounds(
                        Math.max(one.confirmed(), other.confirmed()), Math.min(one.proposed(), other.proposed())))
                .orElse(Bounds.NONE);
    }

    /** The time of day at which the counter was last written to any of the directories, or 0. */
    public static long changedMs(List<Path> directories) {
        return directories.stream()
                .mapToLong(directory -> directory.resolve(FILE).toFile().lastModified())
                .max()
                .orElse(0);
    }

    /**
     * Flushes only confirmed bounds. A proposal is lost only with the page cache, after which the disks are not trusted
     * anyway.
     */
    public static void write(Path directory, Bounds bounds) throws IOException {
        byte[] line = String.format(Locale.ROOT, "%018d %018d\n", bounds.confirmed(), bounds.proposed())
                .getBytes(ISO_8859_1);
        Path file = directory.resolve(FILE);
        boolean isNew = !Files.exists(file);
        try (FileChannel channel = FileDescriptors.open(file, CREATE, WRITE)) {
            FileOps.writeFully(channel, ByteBuffer.wrap(line), 0);
            if (bounds.confirmed() == bounds.proposed()) {
                channel.force(false);
            }
        }
        if (isNew) {
            FileOps.sync(directory);
        }
    }

    /** Deletes the file if there is no {@code meta.properties}, since {@code rm -r DIR/*} leaves hidden files. */
    static void forgetIfUnowned(Path directory) throws IOException {
        if (!MetaProperties.isIn(directory) && Files.deleteIfExists(directory.resolve(FILE))) {
            FileOps.sync(directory);
        }
    }

    private static Bounds read(Path directory) {
        if (!MetaProperties.isIn(directory)) {
            return Bounds.NONE;
        }
        try {
            byte[] content = FileOps.readIfPresent(directory.resolve(FILE));
            Matcher line = LINE.matcher(content == null ? "" : new String(content, ISO_8859_1));
            if (line.lookingAt()) {
                return new Bounds(Long.parseLong(line.group(1)), Long.parseLong(line.group(2)));
            }
        } catch (IOException e) {
            LOG.warn("{} cannot be read: {}", directory.resolve(FILE), e.toString());
        }
        return Bounds.NONE;
    }
}
