package dev.klamm.log.cleaner;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.log.dir.LogFixture;
import dev.klamm.log.producer.AppendOrigin;
import dev.klamm.log.segment.SegmentNames;
import dev.klamm.record.TestBatch;
import dev.klamm.testing.KafkaRelease;
import dev.klamm.testing.KafkaTools;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.kafka.common.record.internal.CompressionType;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("external")
class KafkaReadsCompactedLogIT {
    @Test
    void dumpLogUnderstandsHorizonsEmptyBatchesAndTransactions(@TempDir Path root) throws IOException {
        Path folder;
        try (LogFixture fixture =
                new LogFixture(root, "cleanup.policy=compact", "delete.retention.ms=5", "segment.ms=1000")) {
            folder = fixture.folder();
            fixture.append(TestBatch.of("a=1", "a=2", "b").codec(CompressionType.GZIP));
            fixture.append(TestBatch.of("a=aborted").from(7, 0, 0).transactional());
            fixture.append(TestBatch.marker(7, 0, false, 9), AppendOrigin.COORDINATOR);
            fixture.append(new TestBatch().record(null, "no key"));
            fixture.nowMs += 2000;
            fixture.append(new TestBatch()
                    .at(TestBatch.T0 + 2000)
                    .and("c=open")
                    .from(8, 0, 0)
                    .transactional());
            fixture.commit();
            assertThat(new TestCleaner(fixture).clean()).isTrue();
        }

        List<String> batches = dump(folder, SegmentNames.LOG);
        assertThat(batches)
                .filteredOn(line -> line.startsWith("baseOffset"))
                .hasSize(5)
                .allMatch(line -> line.endsWith("isvalid: true"));
        assertThat(String.join("\n", batches))
                .contains("baseOffset: 0 lastOffset: 2 count: 2", "OptionalLong[" + (TestBatch.T0 + 2005) + "]")
                .contains("offset: 1 CreateTime: " + TestBatch.T0, "key: a payload: 2")
                .contains("baseOffset: 3 lastOffset: 3 count: 0", "endTxnMarker: ABORT coordinatorEpoch: 9")
                .contains("baseOffset: 5 lastOffset: 5 count: 0");
        assertThat(dump(folder, SegmentNames.TRANSACTION_INDEX))
                .contains("version: 0 producerId: 7 firstOffset: 3 lastOffset: 4 lastStableOffset: 5");
        assertThat(String.join("\n", dump(folder, SegmentNames.SNAPSHOT)))
                .contains("producerId: 7 producerEpoch: 0 coordinatorEpoch: 9")
                .contains("currentTxnFirstOffset: OptionalLong[6]");
    }

    private static List<String> dump(Path folder, String suffix) throws IOException {
        String files =
                LogFixture.files(folder, suffix).stream().map(Path::toString).collect(Collectors.joining(","));
        KafkaTools.Outcome outcome =
                KafkaTools.of(KafkaRelease.V3_9).attempt("dump-log", "--print-data-log", "--files", files);
        // The tool reports the offset gaps of any compacted log.
        assertThat(outcome.err().lines())
                .allMatch(line -> line.matches("Non-consecutive .*| +\\d+ is followed by \\d+"));
        return outcome.out().lines().toList();
    }
}
