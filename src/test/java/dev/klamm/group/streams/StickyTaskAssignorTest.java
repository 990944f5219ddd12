package dev.klamm.group.streams;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.group.streams.StickyTaskAssignor.Candidate;
import dev.klamm.group.streams.StickyTaskAssignor.Options;
import dev.klamm.group.streams.StreamsProfile.ClientTag;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class StickyTaskAssignorTest {
    private static final String STATELESS = "0";

    private final Map<String, StreamsProfile> members = new TreeMap<>();
    private final Map<String, Map<TaskId, Long>> localState = new HashMap<>();
    private final List<TaskId> tasks = new ArrayList<>();
    private Map<String, TaskSet> targets = Map.of();
    private int standbys;

    @Test
    void randomGroupsAreBalancedSpreadAndSticky() {
        for (int seed = 0; seed < 120; seed++) {
            try {
                new StickyTaskAssignorTest().changeAtRandom(new Random(seed));
            } catch (AssertionError | RuntimeException e) {
                throw new AssertionError("With seed " + seed, e);
            }
        }
    }

    @Test
    void theTasksOfALostProcessGoToTheirStandbys() {
        standbys = 1;
        addTasks("1", 4);
        List.of("a", "b", "c", "d").forEach(id -> addProcess(id, 1, null, "z"));
        assign();
        TaskId orphan = targets.get("a0").active().iterator().next();
        String heir = members.keySet().stream()
                .filter(id -> targets.get(id).standby().contains(orphan))
                .findFirst()
                .orElseThrow();

        members.remove("a0");
        assign();

        assertThat(targets.get(heir).active()).contains(orphan);
    }

    @Test
    void afterARestartTasksGoWhereTheirStateIsFreshest() {
        addTasks("1", 2);
        addProcess("a", 1, null, "z");
        addProcess("b", 1, null, "z");
        localState.put("a0", Map.of(tasks.get(0), 10L, tasks.get(1), 90L));
        localState.put("b0", Map.of(tasks.get(0), 80L, tasks.get(1), 20L));

        assign();

        assertThat(targets.get("a0").active()).containsExactly(tasks.get(1));
    }

    @Test
    void aNewProcessGetsItsShareThoughOtherThreadsAreIdle() {
        addTasks("1", 4);
        addProcess("a", 4, null, "z");
        assign();

        addProcess("b", 4, null, "z");
        assign();

        assertThat(members.keySet().stream()
                        .filter(id -> id.startsWith("b"))
                        .mapToInt(id -> targets.get(id).size())
                        .sum())
                .isEqualTo(2);
    }

    @Test
    void eachMemberGetsSomeOfEachSubtopology() {
        List.of("0", "1", "2").forEach(id -> addTasks(id, 6));
        for (String process : List.of("a", "b", "c")) {
            addProcess(process, 1, null, "z");
            assign();
            assertThat(targets.values())
                    .allSatisfy(
                            target -> assertThat(TaskId.grouped(target.active(), (id, partitions) -> partitions.size()))
                                    .hasSize(3)
                                    .containsOnly(6 / members.size()));
        }
    }

    @Test
    void aStandbyGoesToAnotherRackButATagCountsMore() {
        standbys = 1;
        addTasks("1", 1);
        addProcess("a", 1, "east", "z");
        addProcess("b", 1, "east", "z");
        assign();

        addProcess("c", 1, "west", "z");
        assign();
        assertThat(targets.get("c0").standby()).isEqualTo(Set.copyOf(tasks));

        addProcess("d", 1, "east", "y");
        assign();
        assertThat(targets.get("d0").standby()).isEqualTo(Set.copyOf(tasks));
    }

    private void changeAtRandom(Random random) {
        standbys = random.nextInt(3);
        int zones = 1 + random.nextInt(3);
        int threads = 1 + random.nextInt(3);
        boolean alike = random.nextBoolean();
        IntStream.rangeClosed(0, random.nextInt(4)).forEach(id -> addTasks("" + id, 1 + random.nextInt(12)));
        for (int step = 0; step < 8; step++) {
            Map<String, TaskSet> before = targets;
            boolean joins = members.size() <= 3 || random.nextInt(3) > 0;
            if (joins) {
                addProcess(
                        "p" + step + "-",
                        alike ? threads : 1 + random.nextInt(3),
                        null,
                        "zone" + random.nextInt(zones));
            } else {
                String process = List.copyOf(members.values())
                        .get(random.nextInt(members.size()))
                        .processId();
                members.values().removeIf(profile -> profile.processId().equals(process));
            }
            assign();
            assertBalanced(zones == 1 && alike);
            assertCopiesAreApart();
            if (alike) {
                // Only what the new members need moves, and a departure takes nothing from those that stay.
                targets.forEach((id, target) -> {
                    Set<TaskId> earlier = before.getOrDefault(id, TaskSet.NONE).active();
                    assertThat(
                                    joins
                                            ? !before.containsKey(id) || earlier.containsAll(target.active())
                                            : target.active().containsAll(earlier))
                            .as("%s is sticky", id)
                            .isTrue();
                });
            }
            Map<String, TaskSet> settled = targets;
            assign();
            assertThat(targets).as("a second assignment").isEqualTo(settled);
        }
    }

    private void assertBalanced(boolean withStandbys) {
        assertThat(targets.values().stream()
                        .flatMap(target -> target.active().stream())
                        .sorted()
                        .toList())
                .isEqualTo(tasks);
        IntSummaryStatistics active = targets.values().stream()
                .mapToInt(target -> target.active().size())
                .summaryStatistics();
        assertThat(active.getMax() - active.getMin()).isLessThanOrEqualTo(1);
        if (withStandbys) {
            targets.forEach((heavy, more) -> targets.forEach((light, fewer) -> {
                if (more.size() - fewer.size() > 1) {
                    assertThat(tasksOfProcess(light))
                            .as("%s has no standby that %s could take", heavy, light)
                            .containsAll(more.standby());
                    assertThat(members.get(heavy)).isNotEqualTo(members.get(light));
                }
            }));
        }
    }

    private List<TaskId> tasksOfProcess(String memberId) {
        return members.keySet().stream()
                .filter(id -> members.get(id).equals(members.get(memberId)))
                .flatMap(id -> targets.get(id).all())
                .toList();
    }

    private void assertCopiesAreApart() {
        int processes = (int) members.values().stream()
                .map(StreamsProfile::processId)
                .distinct()
                .count();
        long zones =
                members.values().stream().map(StreamsProfile::tags).distinct().count();
        for (TaskId task : tasks) {
            List<StreamsProfile> copies = targets.entrySet().stream()
                    .flatMap(target ->
                            target.getValue().all().filter(task::equals).map(copy -> members.get(target.getKey())))
                    .toList();
            assertThat(copies).hasSize(task.subtopology().equals(STATELESS) ? 1 : Math.min(1 + standbys, processes));
            assertThat(copies.stream().map(StreamsProfile::processId).distinct().count())
                    .isEqualTo(copies.size());
            assertThat(copies.stream().map(StreamsProfile::tags).distinct().count())
                    .isEqualTo(Math.min(zones, copies.size()));
        }
    }

    private void addTasks(String subtopology, int count) {
        IntStream.range(0, count).forEach(partition -> tasks.add(new TaskId(subtopology, partition)));
    }

    private void addProcess(String id, int threads, String rack, String zone) {
        var profile = new StreamsProfile(null, rack, "", "", 0, 0, id, null, List.of(new ClientTag("zone", zone)));
        IntStream.range(0, threads).forEach(thread -> members.put(id + thread, profile));
    }

    private void assign() {
        List<Candidate> candidates = members.keySet().stream()
                .map(id -> new Candidate(
                        id,
                        members.get(id),
                        targets.getOrDefault(id, TaskSet.NONE),
                        localState.getOrDefault(id, Map.of())))
                .toList();
        targets = StickyTaskAssignor.assign(
                candidates,
                tasks,
                task -> !task.subtopology().equals(STATELESS),
                new Options(standbys, List.of("zone")));
    }
}
