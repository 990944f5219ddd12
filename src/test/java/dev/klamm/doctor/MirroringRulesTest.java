package dev.klamm.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.json.JsonMapper;
import dev.klamm.monitor.GroupTroubles;
import dev.klamm.monitor.GroupTroubles.Behind;
import dev.klamm.monitor.MirrorTrouble;
import dev.klamm.monitor.MirrorTrouble.Example;
import dev.klamm.monitor.MirrorTrouble.Kind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class MirroringRulesTest {
    @ParameterizedTest
    @EnumSource
    void eachTroubleIsADocumentedFindingThatHidesWhatItsViewerMayNotSee(Kind kind) throws IOException {
        var example = new Example(kind == Kind.SYNC ? "" : "payroll", "It is about payroll.", "Mend payroll.");
        var troubles = List.of(new MirrorTrouble("old", kind, 60_000, 2, List.of(example, example)));

        Finding full = findings(troubles, List.of(), Viewer.UNRESTRICTED).get(0);
        Finding hidden = findings(troubles, List.of(), new Viewer((type, name) -> false, true, false))
                .get(0);

        assertThat(full.cause()).endsWith("It is about payroll.");
        assertThat(full.fix()).isEqualTo("Mend payroll.");
        assertThat(full.evidence()).containsExactly("The controller has seen it for 60 s.", full.cause());
        assertThat(Files.readString(Path.of("docs/doctor.md"))).contains("`" + full.rule() + "`");
        assertThat(hidden.message()).isEqualTo(full.message());
        assertThat(JsonMapper.encode(hidden)).doesNotContain("payroll");
    }

    @Test
    void onlyAGroupThatReadsAMirroredTopicHereIsBlamedForItsDeletedRecords() {
        List<Behind> behind = List.of(
                new Behind("copied", true, "mirrored", 0, 1, 9, 1, 8, null, false, false),
                new Behind("local", true, "mirrored", 0, 1, 9, 1, 8, null, true, false),
                new Behind("stopped", false, "own", 0, 1, 9, 1, 8, null, false, false));

        assertThat(findings(List.of(), behind, Viewer.UNRESTRICTED))
                .extracting(Finding::group)
                .containsExactly("local", "stopped");
    }

    private static List<Finding> findings(List<MirrorTrouble> troubles, List<Behind> behind, Viewer viewer) {
        var groups = List.of(new GroupTroubles(List.of(), List.of(), List.of(), behind));
        var facts = new ClusterFacts(
                null, List.of(), null, new TreeMap<>(), groups, troubles, "mirrored"::equals, List.of(), viewer);
        List<Finding> found = new ArrayList<>();
        MirroringRules.troubled(facts, found::add);
        GroupRules.retention(facts, found::add);
        return found;
    }
}
