package dev.klamm.tier;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.partition.RemoteLog.Extent;
import dev.klamm.zookeeper.znode.Znode;
import dev.klamm.zookeeper.znode.ZnodePaths;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Stores as a crash can leave them. Each segment holds ten offsets. */
class RemoteLogHeadSearchTest {
    private static final Uuid ID = Uuid.randomUuid();
    private static final String FOLDER = ID + "/0-0000abcd/";
    private static final String HEAD = ZnodePaths.TIER + "/" + ID + "/0";

    @TempDir
    Path root;

    private final List<String> warnings = new ArrayList<>();

    @Test
    void theLatestManifestReplacesTheOneThatTheCopyNames() throws IOException {
        RemoteSegment first = upload(0, 1);
        var copied = new RemoteLogHead(FOLDER, 1, new Extent(4, 10, 1, 1), publish(1, first));
        ChecksummedRange latest = publish(1, first, upload(10, 1));

        RemoteLogHead found = find(Map.of(HEAD, copied.toBytes())).orElseThrow();

        assertThat(found).isEqualTo(new RemoteLogHead(FOLDER, 1, new Extent(4, 20, 1, 2), latest));
    }

    @Test
    void aFormerLeadersLongerManifestLosesToItsSuccessors() throws IOException {
        RemoteSegment first = upload(0, 1);
        publish(1, first, upload(10, 1), upload(20, 1));
        ChecksummedRange successors = publish(2, first, upload(10, 2));
        upload(20, 3);

        RemoteLogHead found = find(Map.of()).orElseThrow();

        assertThat(found.manifest()).isEqualTo(successors);
        assertThat(found.term()).isEqualTo(3);
    }

    @Test
    void aManifestThatIsTornOrNamesADeletedSegmentIsPassedOver() throws IOException {
        RemoteSegment first = upload(0, 1);
        RemoteSegment leftover = upload(10, 1);
        ChecksummedRange whole = publish(1, first);
        publish(1, first, leftover);
        store().delete(leftover.snapshot(FOLDER).key());
        Path torn = root.resolve(publish(2, first, upload(10, 2)).key());
        Files.write(torn, Arrays.copyOf(Files.readAllBytes(torn), 100));

        assertThat(find(Map.of()).orElseThrow().manifest()).isEqualTo(whole);
    }

    @ParameterizedTest
    @ValueSource(strings = {ObjectName.SNAPSHOT, ObjectName.INDEX, ObjectName.LOG})
    void oneMissingObjectDoesNotHideTheRemoteLog(String kind) throws IOException {
        RemoteSegment first = upload(0, 1);
        ChecksummedRange only = publish(1, first, upload(10, 1));
        store().delete(first.name().key(FOLDER, kind));

        assertThat(find(Map.of())).map(RemoteLogHead::manifest).contains(only);
        assertThat(warnings).singleElement().asString().contains(first.name().key(FOLDER, kind));
    }

    @Test
    void segmentsWithNoManifestAreReported() throws IOException {
        upload(0, 1);

        assertThat(find(Map.of())).isEmpty();
        assertThat(warnings).singleElement().asString().contains(FOLDER, "no usable manifest");
    }

    @Test
    void aManifestThatLacksAnIndexWinsOverAFormerLeadersWholeOne() throws IOException {
        RemoteSegment first = upload(0, 1);
        RemoteSegment second = upload(10, 2);
        publish(1, first);
        ChecksummedRange latest = publish(2, first, second);
        store().delete(second.name().key(FOLDER, ObjectName.INDEX));

        assertThat(find(Map.of())).map(RemoteLogHead::manifest).contains(latest);
    }

    @Test
    void theObjectsOfADeletedTopicAreNotFound() throws IOException {
        publish(1, upload(0, 1));

        assertThat(find(Map.of(ZnodePaths.TIER + "/" + ID + "/" + RemoteLogHeadStore.DELETED, new byte[0])))
                .isEmpty();
    }

    private Optional<RemoteLogHead> find(Map<String, byte[]> copied) throws IOException {
        try (var search = new RemoteLogHeadSearch(store(), warnings::add)) {
            return Optional.ofNullable(search.find(Set.of(ID), copied).get(ID))
                    .map(heads -> RemoteLogHead.parse(new Znode(heads.get(0), 0, 0, 0)));
        }
    }

    private RemoteSegment upload(long offset, int term) throws IOException {
        ObjectName name = ObjectName.fresh(offset, term);
        for (String kind : List.of(ObjectName.LOG, ObjectName.INDEX, ObjectName.SNAPSHOT)) {
            store().put(name.key(FOLDER, kind), new byte[1]);
        }
        return new RemoteSegment(name, offset + 10, 0, 0, term, 1, 1, 0, 1, 0);
    }

    private ChecksummedRange publish(int term, RemoteSegment... segments) throws IOException {
        String key = ObjectName.fresh(segments[segments.length - 1].name().offset(), term)
                .key(FOLDER, ObjectName.MANIFEST);
        return ChecksummedRange.put(store(), key, new SegmentManifest(List.of(segments)).toBytes());
    }

    private ObjectStore store() {
        return new DirectoryStore(root);
    }
}
