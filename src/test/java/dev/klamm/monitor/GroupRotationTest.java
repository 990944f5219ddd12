package dev.klamm.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.group.GroupActivity;
import dev.klamm.group.GroupActivity.Status;
import dev.klamm.monitor.GroupRotation.Figures;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** In these tests, a group whose id begins with "busy" is active. */
class GroupRotationTest {
    private final GroupRotation rotation = new GroupRotation(2, 2);
    private final Set<String> known = new HashSet<>();

    @Test
    void idleGroupsTakeTurnsWhileAnActiveOneIsAlwaysMeasured() {
        String[] groups = {"a", "b", "c", "d", "busy"};

        assertThat(sample(groups)).containsExactlyInAnyOrder("a", "b", "busy");
        assertThat(sample(groups)).containsExactlyInAnyOrder("c", "d", "busy");
        assertThat(sample(groups)).containsExactlyInAnyOrder("a", "b", "busy");
        assertThat(figures())
                .containsExactlyInAnyOrder(
                        Stream.of(groups).map(GroupRotationTest::figuresOf).toArray(Figures[]::new));
    }

    @Test
    void tooManyActiveGroupsTakeTurnsToo() {
        assertThat(sample("busy1", "busy2", "busy3")).containsExactlyInAnyOrder("busy1", "busy2");
        assertThat(sample("busy1", "busy2", "busy3")).hasSize(2).contains("busy3");
    }

    @Test
    void aGroupIsCountedBeforeItsTurnAndForgottenAsSoonAsItIsGone() {
        sample("a", "b", "c");
        assertThat(figures()).extracting(Figures::id).containsExactlyInAnyOrder("a", "b", "c");

        sample("c");
        assertThat(figures()).containsExactly(figuresOf("c"));
    }

    @Test
    void idleGroupsHaveAHistoryOnlyWhileEverySampleMeasuresThem() {
        sample("a", "b", "busy");
        assertThat(rotation.deservesHistory("a")).isTrue();

        sample("a", "b", "c", "busy");
        assertThat(rotation.deservesHistory("a")).isFalse();
        assertThat(rotation.deservesHistory("busy")).isTrue();
    }

    @Test
    void aGroupKeepsItsFiguresWhenItFallsIdle() {
        sample("busy");

        rotation.choose(List.of(new GroupActivity("busy", Status.IDLE)));

        assertThat(figures()).containsExactly(figuresOf("busy"));
    }

    @Test
    void aGroupThatFallsIdleIsMeasuredOnceMoreBeforeItWaitsForItsTurn() {
        sample("a", "b", "c", "d", "busy");

        assertThat(rotation.choose(List.of(new GroupActivity("busy", Status.IDLE))))
                .containsExactlyInAnyOrder("busy", "c", "d");
        assertThat(rotation.choose(List.of())).doesNotContain("busy");
    }

    /** Takes all current groups, and passes on the changes that a coordinator would report. */
    private Set<String> sample(String... ids) {
        List<GroupActivity> changes = new ArrayList<>();
        known.stream()
                .filter(id -> !List.of(ids).contains(id))
                .forEach(id -> changes.add(new GroupActivity(id, Status.GONE)));
        known.retainAll(List.of(ids));
        for (String id : ids) {
            if (known.add(id) || id.startsWith("busy")) {
                changes.add(new GroupActivity(id, id.startsWith("busy") ? Status.ACTIVE : Status.IDLE));
            }
        }
        Set<String> chosen = rotation.choose(changes);
        chosen.forEach(id -> rotation.onMeasured(figuresOf(id)));
        return chosen;
    }

    private List<Figures> figures() {
        List<Figures> all = new ArrayList<>();
        rotation.forEach(all::add);
        return all;
    }

    private static Figures figuresOf(String id) {
        return new Figures(id, 0, List.of(new GroupReport.TopicLag("orders", 7L, null, null)), List.of());
    }
}
