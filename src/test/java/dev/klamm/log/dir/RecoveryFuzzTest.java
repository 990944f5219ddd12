package dev.klamm.log.dir;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.fuzz.FuzzTarget;
import dev.klamm.log.segment.SegmentNames;
import dev.klamm.record.BatchesFuzzTest;
import dev.klamm.record.TestBatch;
import dev.klamm.testing.LocalCluster;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Fuzzes one file of a partition's folder as a crash left it. Recovery must report the log as damaged, or give a log
 * that accepts the next batch and is the same after another start. It must never fail the broker.
 */
class RecoveryFuzzTest implements FuzzTarget {
    /** From this choice on, the batches' checksums are fixed, so that recovery reads past them. */
    private static final int SEALED = 128;

    private static final String[] TOPIC = {"segment.bytes=400", "index.interval.bytes=50"};

    private final SortedMap<String, byte[]> crash = crashImage();
    private final List<String> names = List.copyOf(crash.keySet());

    @Override
    public List<byte[]> seeds() {
        List<byte[]> seeds = new ArrayList<>();
        crash.values().forEach(content -> seeds.add(FuzzTarget.choosing(seeds.size(), ByteBuffer.wrap(content))));
        return seeds;
    }

    @Override
    public void run(byte[] input) throws IOException {
        int choice = FuzzTarget.choiceIn(input);
        String name = names.get(choice % SEALED % names.size());
        byte[] content = FuzzTarget.restOf(input);
        if (choice >= SEALED && name.endsWith(SegmentNames.LOG)) {
            BatchesFuzzTest.sealed(content);
        }
        Path root = Files.createTempDirectory("klamm-fuzz");
        try {
            Path folder = Files.createDirectories(LogFixture.folderIn(root.resolve("logs")));
            for (Map.Entry<String, byte[]> file : crash.entrySet()) {
                Files.write(folder.resolve(file.getKey()), file.getKey().equals(name) ? content : file.getValue());
            }
            recover(root);
        } finally {
            LocalCluster.delete(root);
        }
    }

    private static void recover(Path root) throws IOException {
        try (var fixture = new LogFixture(root, TOPIC)) {
            if (!fixture.store().damaged().isEmpty()) {
                return;
            }
            long endOffset = fixture.log().endOffset();
            assertThat(endOffset).isGreaterThanOrEqualTo(fixture.log().startOffset());
            fixture.leaderEpoch = Integer.MAX_VALUE;
            assertThat(fixture.append(TestBatch.of("next=1")).baseOffset()).isEqualTo(endOffset);
            fixture.restart();
            assertThat(fixture.log().endOffset()).isEqualTo(endOffset + 1);
        }
    }

    private static SortedMap<String, byte[]> crashImage() {
        SortedMap<String, byte[]> image = new TreeMap<>();
        try {
            Path root = Files.createTempDirectory("klamm-fuzz");
            try (var fixture = new LogFixture(root, TOPIC)) {
                for (int i = 0; i < 3; i++) {
                    fixture.leaderEpoch = i;
                    fixture.append(TestBatch.of("k=v")
                            .at(TestBatch.T0 + i)
                            .from(7, 0, i)
                            .transactional());
                    fixture.end(7, 0, i == 1);
                }
                fixture.runAllTasks();
                try (Stream<Path> files = Files.list(fixture.folder())) {
                    for (Path file : files.toList()) {
                        image.put(file.getFileName().toString(), Files.readAllBytes(file));
                    }
                }
            }
            LocalCluster.delete(root);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return image;
    }
}
