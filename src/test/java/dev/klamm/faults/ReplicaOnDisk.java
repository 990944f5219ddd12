package dev.klamm.faults;

import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.testing.ProcessCluster;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.Record;
import org.apache.kafka.common.record.internal.RecordBatch;

/** The files of one partition on one broker, read with none of Klamm's code. */
record ReplicaOnDisk(ProcessCluster.Node broker, int partition) {
    /** All segments in a row. Replicas hold the same bytes, but may roll at different batches. */
    byte[] bytes() throws IOException {
        ByteArrayOutputStream all = new ByteArrayOutputStream();
        for (Path segment : segments()) {
            Files.copy(segment, all);
        }
        return all.toByteArray();
    }

    /** Checks that each record is the one that belongs at its offset, and returns their leader epochs. */
    List<Integer> checkedLeaderEpochs() throws IOException {
        List<Integer> epochs = new ArrayList<>();
        for (RecordBatch batch :
                MemoryRecords.readableRecords(ByteBuffer.wrap(bytes())).batches()) {
            batch.ensureValid();
            for (Record record : batch) {
                assertThat(record.offset()).as("an offset in %s", folder()).isEqualTo(epochs.size());
                assertThat(record.value())
                        .as("offset %d in %s", record.offset(), folder())
                        .isEqualTo(ByteBuffer.wrap(VerifyingProducer.valueOf(partition, record.offset())));
                epochs.add(batch.partitionLeaderEpoch());
            }
        }
        return epochs;
    }

    /**
     * Simulates a power failure: the last segment loses nearly all that came after the given length of the log, and
     * ends in a torn batch. Earlier segments may have been flushed, and stay.
     */
    void truncateAfter(long lengthBytes) throws IOException {
        List<Path> segments = segments();
        long newerBytes = bytes().length - lengthBytes;
        try (FileChannel last = FileChannel.open(segments.get(segments.size() - 1), WRITE)) {
            last.truncate(Math.max(0, last.size() - newerBytes) + 7);
        }
    }

    private List<Path> segments() throws IOException {
        try (Stream<Path> files = Files.list(folder())) {
            return files.filter(file -> file.toString().endsWith(".log"))
                    .sorted()
                    .toList();
        }
    }

    private Path folder() {
        return broker.data().resolve(FaultFixture.TOPIC + "-" + partition);
    }
}
