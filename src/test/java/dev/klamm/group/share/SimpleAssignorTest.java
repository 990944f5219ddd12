package dev.klamm.group.share;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.group.assignor.PartitionId;
import dev.klamm.group.assignor.PartitionRacks;
import dev.klamm.group.share.SimpleAssignor.Subscriber;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SimpleAssignorTest {
    private static final List<Uuid> TOPICS = List.of(new Uuid(1, 1), new Uuid(2, 2), new Uuid(3, 3));
    private static final Uuid JOBS = TOPICS.get(0);
    private static final PartitionRacks THREE_RACKS = partition -> Set.of("rack" + partition.index() % 3);

    @Test
    void withAnySubscriptionsEveryoneReadsEveryPartitionIsReadAndASecondRunChangesNothing() {
        for (int seed = 0; seed < 500; seed++) {
            var random = new Random(seed);
            Map<Uuid, Set<Integer>> indexes = new HashMap<>();
            TOPICS.forEach(topic -> indexes.put(topic, upTo(1 + random.nextInt(8))));
            List<Subscriber> members = new ArrayList<>();
            for (int i = random.nextInt(12); i >= 0; i--) {
                members.add(new Subscriber(
                        TOPICS.stream().filter(topic -> random.nextInt(3) > 0).toList(),
                        random.nextBoolean() ? Set.of() : Set.of("rack" + random.nextInt(4)),
                        Set.of(new PartitionId(TOPICS.get(random.nextInt(3)), random.nextInt(10)))));
            }

            List<Set<PartitionId>> targets = SimpleAssignor.assign(members, indexes, THREE_RACKS);

            Set<PartitionId> read = new HashSet<>();
            Set<PartitionId> subscribed = new HashSet<>();
            for (int i = 0; i < members.size(); i++) {
                Set<PartitionId> own = members.get(i).topics().stream()
                        .flatMap(topic -> indexes.get(topic).stream().map(index -> new PartitionId(topic, index)))
                        .collect(Collectors.toSet());
                assertThat(targets.get(i)).as("seed %d", seed).isSubsetOf(own);
                assertThat(targets.get(i).isEmpty()).as("seed %d", seed).isEqualTo(own.isEmpty());
                read.addAll(targets.get(i));
                subscribed.addAll(own);
            }
            assertThat(read).as("seed %d", seed).isEqualTo(subscribed);
            assertThat(SimpleAssignor.assign(holding(members, targets), indexes, THREE_RACKS))
                    .as("seed %d", seed)
                    .isEqualTo(targets);
        }
    }

    @Test
    void asAGroupGrowsAndShrinksItStaysBalancedAndOnlyWhatMustMoveDoes() {
        for (int partitions = 1; partitions <= 12; partitions++) {
            var random = new Random(partitions);
            List<Subscriber> members = new ArrayList<>();
            for (int change = 0; change < 100; change++) {
                boolean joins = members.size() < 2 || random.nextInt(5) < 3;
                int released = joins
                        ? 0
                        : members.remove(random.nextInt(members.size()))
                                .previous()
                                .size();
                if (joins) {
                    members.add(random.nextInt(members.size() + 1), new Subscriber(List.of(JOBS), Set.of(), Set.of()));
                }

                List<Set<PartitionId>> targets =
                        SimpleAssignor.assign(members, Map.of(JOBS, upTo(partitions)), PartitionRacks.NONE);

                assertBalanced(targets, partitions);
                long gained = 0;
                for (int i = 0; i < members.size(); i++) {
                    Set<PartitionId> previous = members.get(i).previous();
                    gained += targets.get(i).stream()
                            .filter(each -> !previous.contains(each))
                            .count();
                }
                assertThat(gained).isLessThanOrEqualTo(joins ? Math.max(1, partitions / members.size()) : released);
                members = holding(members, targets);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 6, 30})
    void membersThatAreSpreadLikeThePartitionsAllReadInTheirOwnRack(int partitions) {
        List<Subscriber> members = new ArrayList<>();
        for (int i = 0; i < 15; i++) {
            members.add(new Subscriber(List.of(JOBS), Set.of("rack" + i / 5), Set.of()));
            members = holding(members, SimpleAssignor.assign(members, Map.of(JOBS, upTo(partitions)), THREE_RACKS));
        }

        assertBalanced(members.stream().map(Subscriber::previous).toList(), partitions);
        assertThat(members)
                .allSatisfy(member ->
                        assertThat(member.previous()).map(THREE_RACKS::racksOf).containsOnly(member.racks()));
    }

    @Test
    void aRackCostsNoBalance() {
        List<Subscriber> members = List.of(
                new Subscriber(List.of(JOBS), Set.of("east"), Set.of()),
                new Subscriber(List.of(JOBS), Set.of("west"), Set.of()));

        assertBalanced(SimpleAssignor.assign(members, Map.of(JOBS, upTo(6)), partition -> Set.of("east")), 6);
    }

    private static void assertBalanced(List<Set<PartitionId>> targets, int partitions) {
        int pairs = Math.max(partitions, targets.size());
        Map<PartitionId, Integer> readers = new HashMap<>();
        targets.forEach(target -> target.forEach(partition -> readers.merge(partition, 1, Integer::sum)));
        assertThat(readers).hasSize(partitions);
        assertThat(readers.values()).allMatch(count -> Math.abs(count - (double) pairs / partitions) < 1);
        assertThat(targets).allMatch(target -> Math.abs(target.size() - (double) pairs / targets.size()) < 1);
    }

    private static List<Subscriber> holding(List<Subscriber> members, List<Set<PartitionId>> targets) {
        return IntStream.range(0, members.size())
                .mapToObj(i ->
                        new Subscriber(members.get(i).topics(), members.get(i).racks(), targets.get(i)))
                .collect(Collectors.toCollection(ArrayList::new));
    }

    private static Set<Integer> upTo(int count) {
        return new TreeSet<>(IntStream.range(0, count).boxed().toList());
    }
}
