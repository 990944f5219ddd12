package dev.klamm.tier;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.klamm.log.io.FileOps;
import dev.klamm.log.io.LogSlice;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.zip.CRC32C;
import org.apache.kafka.common.utils.Utils;

/** Objects as files on a volume that all brokers mount. The root is never created: its absence means "not mounted". */
record DirectoryStore(Path root) implements ObjectStore {
    private static final int COPY_BYTES = 256 * 1024;

    /** No manifest or head names an object until this has returned, so a torn file is never read. */
    @Override
    public void put(String key, LogSlice content) throws IOException {
        Path file = resolve(key);
        createFolder(folderOf(file));
        try (FileChannel channel = FileChannel.open(file, CREATE_NEW, READ, WRITE)) {
            var written = new CRC32C();
            ByteBuffer buffer = ByteBuffer.allocate(Math.min(COPY_BYTES, content.sizeBytes()));
            for (int at = 0; at < content.sizeBytes(); at += buffer.limit()) {
                content.copyTo(buffer.clear().limit(Math.min(COPY_BYTES, content.sizeBytes() - at)), at);
                written.update(buffer.array(), 0, buffer.limit());
                FileOps.writeFully(channel, buffer.rewind(), at);
            }
            channel.force(true);
            var found = new CRC32C();
            for (channel.position(0); channel.read(buffer.clear()) > 0; ) {
                found.update(buffer.flip());
            }
            if (found.getValue() != written.getValue()) {
                throw new IOException(file + " does not hold what was written to it.");
            }
        }
        Utils.flushDir(folderOf(file));
    }

    @Override
    public byte[] get(String key, long position, int sizeBytes) throws IOException {
        try (FileChannel channel = FileChannel.open(resolve(key), READ)) {
            ByteBuffer bytes = ByteBuffer.allocate(sizeBytes);
            while (bytes.hasRemaining()) {
                if (channel.read(bytes, position + bytes.position()) < 0) {
                    return Arrays.copyOf(bytes.array(), bytes.position());
                }
            }
            return bytes.array();
        }
    }

    @Override
    public List<String> list(String folder) throws IOException {
        try {
            return FileOps.list(resolve(folder)).stream()
                    .map(entry -> folder + entry.getFileName() + (Files.isDirectory(entry) ? "/" : ""))
                    .toList();
        } catch (NoSuchFileException absent) {
            return List.of();
        }
    }

    @Override
    public void delete(String key) throws IOException {
        Files.deleteIfExists(resolve(key));
    }

    @Override
    public int deleteIf(String folder, Predicate<String> test) throws IOException {
        Path directory = resolve(folder);
        int count = 0;
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(directory)) {
            for (Path entry : entries) {
                String key = folder + entry.getFileName();
                if (Files.isDirectory(entry)) {
                    count += deleteIf(key + "/", test);
                } else if (test.test(key) && Files.deleteIfExists(entry)) {
                    count++;
                }
            }
            Files.delete(directory);
        } catch (NoSuchFileException | DirectoryNotEmptyException goneOrInUse) {
            return count;
        }
        return count;
    }

    @Override
    public void close() {}

    private Path resolve(String key) throws RefusedException {
        if (!Files.isDirectory(root)) {
            throw new RefusedException("The directory " + root + " does not exist.", null);
        }
        return root.resolve(key);
    }

    private void createFolder(Path folder) throws IOException {
        if (!folder.equals(root) && !Files.isDirectory(folder)) {
            createFolder(folderOf(folder));
            Files.createDirectories(folder);
            Utils.flushDir(folderOf(folder));
        }
    }

    private static Path folderOf(Path path) {
        return Objects.requireNonNull(path.getParent());
    }
}
