package dev.klamm.log.dir;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.log.segment.SegmentNames;
import dev.klamm.record.TestBatch;
import dev.klamm.testing.KafkaRelease;
import dev.klamm.testing.KafkaTools;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("external")
class KafkaReadsStrayFolderIT {
    @Test
    void dumpLogPrintsTheRecordsThatWereTruncated(@TempDir Path root) throws IOException {
        List<Path> segments;
        try (LogFixture fixture = new LogFixture(root, "segment.bytes=250")) {
            for (int i = 0; i < 5; i++) {
                fixture.append(TestBatch.of("k=" + i));
            }
            fixture.await(fixture.log().setAsideFrom(1));
            fixture.await(fixture.log().truncateTo(1));
            segments = LogFixture.files(
                    StrayFolder.listIn(fixture.stored().directory()).get(0).path(), SegmentNames.LOG);
        }

        String files = segments.stream().map(Path::toString).collect(joining(","));
        String dump = KafkaTools.of(KafkaRelease.V3_9).run("dump-log", "--print-data-log", "--files", files);

        assertThat(segments).hasSize(2);
        assertThat(dump.lines().filter(line -> line.contains("payload: ")))
                .map(line -> line.substring(line.indexOf("payload: ")))
                .containsExactly("payload: 1", "payload: 2", "payload: 3", "payload: 4");
    }
}
