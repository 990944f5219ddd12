package dev.klamm.dashboard.live;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.dashboard.live.GroupRotation.Figures;
import dev.klamm.group.GroupActivity;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** In these tests, a group whose id begins with "busy" is active. */
class GroupRotationTest {
    private final GroupRotation rotation = new GroupRotation(2, 2);

    @Test
    void idleGroupsTakeTurnsWhileAnActiveOneIsAlwaysMeasured() {
        String[] groups = {"a", "b", "c", "d", "busy"};

        assertThat(sample(groups)).containsExactlyInAnyOrder("a", "b", "busy");
        assertThat(sample(groups)).containsExactlyInAnyOrder("c", "d", "busy");
        assertThat(sample(groups)).containsExactlyInAnyOrder("a", "b", "busy");
        assertThat(rotation.figures())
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
        assertThat(rotation.figures()).extracting(Figures::id).containsExactlyInAnyOrder("a", "b", "c");

        sample("c");
        assertThat(rotation.figures()).containsExactly(figuresOf("c"));
    }

    @Test
    void idleGroupsHaveAHistoryOnlyWhileEverySampleMeasuresThem() {
        sample("a", "b", "busy");
        assertThat(rotation.deservesHistory("a")).isTrue();

        sample("a", "b", "c", "busy");
        assertThat(rotation.deservesHistory("a")).isFalse();
        assertThat(rotation.deservesHistory("busy")).isTrue();
    }

    private Set<String> sample(String... ids) {
        Set<String> chosen = rotation.choose(Stream.of(ids)
                .map(id -> new GroupActivity(id, id.startsWith("busy")))
                .toList());
        chosen.forEach(id -> rotation.onMeasured(figuresOf(id)));
        return chosen;
    }

    private static Figures figuresOf(String id) {
        return new Figures(id, 0, List.of(new GroupReport.TopicLag("orders", 7L)));
    }
}
