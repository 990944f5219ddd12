package dev.klamm.repair;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.log.files.OffsetSpan;
import dev.klamm.log.repair.SegmentRewrite.Patch;
import dev.klamm.record.Batches;
import dev.klamm.record.TestBatch;
import java.nio.ByteBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PatchRulesTest {
    private static final OffsetSpan HOLE = new OffsetSpan(100, 200);

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            neither has purged anything                             | 0    | 0    | 5000 | 0    | none  | true
            the other's purged tombstones have worked here too      | 1000 | 0    | 6000 | 151  | none  | true
            they have not, so a value before the hole would stay    | 120  | 0    | 6000 | 151  | none  | false
            the other purged only before the hole                   | 0    | 0    | 6000 | 100  | none  | true
            our purged tombstones have worked on the patch          | 6000 | 900  | 1000 | 0    | none  | true
            they have not, so the patch may hold a deleted value    | 6000 | 900  | 800  | 0    | none  | false
            the other may have purged the marker of a batch we keep | 1000 | 0    | 6000 | 151  | open  | false
            unless we have removed all that it has                  | 6000 | 0    | 6000 | 151  | open  | true
            we may have purged the marker of a batch in the patch   | 6000 | 900  | 1000 | 0    | patch | false
            """)
    void aPatchFitsOnlyIfNoDeletionIsUndone(
            String situation,
            long cleaned,
            long purged,
            long otherCleaned,
            long otherPurged,
            String transaction,
            boolean fits) {
        TestBatch batch = TestBatch.of("k=v");
        ByteBuffer batches =
                at(150, transaction.equals("patch") ? batch.from(7, 0, 0).transactional() : batch);
        var rules = new PatchRules(true, 0, cleaned, purged);

        Patch patch = rules.patchOf(HOLE, batches, otherCleaned, otherPurged);

        assertThat(patch.endOffset()).isEqualTo(HOLE.endOffset());
        assertThat(rules.fitsCompaction(HOLE, patch, transaction.equals("open")))
                .isEqualTo(fits);
    }

    @Test
    void afterAnUncleanedPatchNoOtherMayLackItsTombstones() {
        var rules = new PatchRules(true, 0, 1000, 0);
        Patch uncleaned = rules.patchOf(new OffsetSpan(100, 120), at(110, TestBatch.of("k=v")), 0, 0);
        var rest = new OffsetSpan(120, 200);
        Patch purged = rules.patchOf(rest, ByteBuffer.allocate(0), 1000, 161);

        assertThat(rules.fitsCompaction(rest, purged, false)).isTrue();
        assertThat(rules.after(HOLE, uncleaned).fitsCompaction(rest, purged, false))
                .isFalse();
    }

    @Test
    void whereNothingWasCompactedAGapIsNoPatch() {
        var rules = new PatchRules(false, 0, 0, 0);

        assertThat(rules.patchOf(HOLE, at(100, TestBatch.of("a=1", "b=1")), 0, 0)
                        .endOffset())
                .isEqualTo(102);
        assertThat(rules.patchOf(HOLE, at(101, TestBatch.of("b=1")), 0, 0).endOffset())
                .isEqualTo(100);
        assertThat(rules.patchOf(HOLE, ByteBuffer.allocate(0), 0, 0).endOffset())
                .isEqualTo(100);
    }

    private static ByteBuffer at(long offset, TestBatch batch) {
        ByteBuffer bytes = batch.build();
        Batches.assignOffsetAndEpoch(bytes, offset, 0);
        return bytes;
    }
}
