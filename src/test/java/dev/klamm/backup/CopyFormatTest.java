package dev.klamm.backup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.klamm.log.io.FileOps;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Seeded files with a snapshot and a journal. However damaged, one reads as one of its commits or not at all. */
class CopyFormatTest {
    private static final int SEEDS = 20;
    private static final int DAMAGES = 25;

    /** The znodes as of a commit, and the size of the file with it. */
    private record Commit(long sizeBytes, Map<String, ByteBuffer> znodes) {}

    @TempDir
    Path root;

    private static IntStream seeds() {
        return IntStream.range(0, SEEDS);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aDamagedFileReadsAsTheLastCommitBeforeTheDamage(int seed) throws IOException {
        var random = new Random(seed);
        Path file = root.resolve("copy");
        List<Commit> commits = write(file, random);
        byte[] whole = Files.readAllBytes(file);
        assertThat(comparable(MetadataCopy.readWhole(file)))
                .isEqualTo(commits.get(commits.size() - 1).znodes());

        for (int i = 0; i < DAMAGES; i++) {
            byte[] damaged = damage(whole, random);
            int firstDifference = Arrays.mismatch(whole, damaged);
            Files.write(file, damaged);
            List<Commit> intact = commits.stream()
                    .filter(commit -> firstDifference < 0 || commit.sizeBytes() <= firstDifference)
                    .toList();
            if (intact.isEmpty()) {
                assertThatThrownBy(() -> MetadataCopy.read(file)).isInstanceOf(IOException.class);
                continue;
            }
            MetadataCopy read = MetadataCopy.read(file);
            Commit last = intact.get(intact.size() - 1);
            assertThat(read.stamp()).isEqualTo(stamp(intact.size()));
            assertThat(comparable(read)).isEqualTo(last.znodes());
            if (last.sizeBytes() != damaged.length) {
                assertThatThrownBy(() -> MetadataCopy.readWhole(file)).hasMessageContaining("damaged");
            }
        }
    }

    @Test
    void aSnapshotReplacesTheFileOnlyWhenItIsCommitted() throws IOException {
        Path file = root.resolve("copy");
        new MetadataCopy(stamp(1), new TreeMap<>(Map.of("/old", new byte[0]))).writeTo(file);

        var writer = new CopyWriter(file, root.resolve("temporary"));
        writer.add(List.of(new ZnodeChange("/new", new byte[1 << 20])));
        assertThat(MetadataCopy.readWhole(file).znodes()).containsOnlyKeys("/old");
        writer.commit(stamp(2));

        assertThat(MetadataCopy.readWhole(file).znodes()).containsOnlyKeys("/new");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                .isEqualTo("rw-------");
        assertThat(FileOps.list(root)).containsExactly(file);
    }

    @Test
    void aJournalOutgrowsItsSnapshotOnlyOnceItIsTheLarger() throws IOException {
        var writer = new CopyWriter(root.resolve("copy"), root.resolve("temporary"));
        writer.add(List.of(new ZnodeChange("/a", new byte[600_000])));
        writer.commit(stamp(1));

        writer.add(List.of(new ZnodeChange("/a", new byte[500_000])));
        writer.commit(stamp(2));
        assertThat(writer.hasOutgrownSnapshot()).isFalse();
        writer.add(List.of(new ZnodeChange("/a", new byte[200_000])));
        writer.commit(stamp(3));
        assertThat(writer.hasOutgrownSnapshot()).isTrue();
    }

    @Test
    void aFileOfALaterVersionIsRefusedAsSuch() throws IOException {
        Path file = root.resolve("copy");
        write(file, new Random(0));
        byte[] bytes = Files.readAllBytes(file);
        bytes[CopyFormat.header().remaining() - 1]++;
        Files.write(file, bytes);

        assertThatThrownBy(() -> MetadataCopy.read(file)).hasMessageContaining("newer Klamm");
    }

    private List<Commit> write(Path file, Random random) throws IOException {
        var writer = new CopyWriter(file, root.resolve("temporary"));
        Map<String, ByteBuffer> model = new HashMap<>();
        List<Commit> commits = new ArrayList<>();
        for (int count = 1 + random.nextInt(5); commits.size() < count; ) {
            List<ZnodeChange> changes = new ArrayList<>();
            for (int i = random.nextInt(20); i > 0; i--) {
                byte[] data = new byte[random.nextInt(40)];
                random.nextBytes(data);
                var change = new ZnodeChange("/é/" + random.nextInt(15), random.nextInt(4) == 0 ? null : data);
                model.compute(change.path(), (path, before) -> change.data() == null ? null : ByteBuffer.wrap(data));
                changes.add(change);
            }
            writer.add(changes);
            writer.commit(stamp(commits.size() + 1));
            commits.add(new Commit(writer.sizeBytes(), Map.copyOf(model)));
        }
        return commits;
    }

    private static byte[] damage(byte[] whole, Random random) {
        byte[] bytes = whole.clone();
        int at = random.nextInt(bytes.length);
        int length = Math.min(bytes.length - at, 1 + random.nextInt(200));
        switch (random.nextInt(5)) {
            case 0 -> bytes = Arrays.copyOf(bytes, at);
            case 1 -> bytes[at] ^= (byte) (1 << random.nextInt(8));
            case 2 -> Arrays.fill(bytes, at, at + length, (byte) 0);
            case 3 -> System.arraycopy(whole, random.nextInt(whole.length - length + 1), bytes, at, length);
            default -> bytes = Arrays.copyOf(bytes, bytes.length + length);
        }
        return bytes;
    }

    private static CopyStamp stamp(int number) {
        return new CopyStamp("c", number, 1, 2, List.of(1), List.of(new CopyStamp.BrokerCounter(1, number)));
    }

    private static Map<String, ByteBuffer> comparable(MetadataCopy copy) {
        return copy.znodes().entrySet().stream()
                .collect(Collectors.toMap(Map.Entry::getKey, znode -> ByteBuffer.wrap(znode.getValue())));
    }
}
