package dev.klamm.group.assignor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.group.assignor.Assignor.Subscriber;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Properties of both assignors, over seeded histories in which members come and go and topics change size. */
class AssignorTest {
    private static final Assignor UNIFORM = Assignor.named("uniform");
    private static final Assignor RANGE = Assignor.named("range");

    private record Round(
            List<Subscriber> members, Map<Uuid, Integer> topics, List<Set<PartitionId>> shares, PartitionRacks racks) {
        static Round of(Assignor assignor, List<Subscriber> members, Map<Uuid, Integer> topics, PartitionRacks racks) {
            return new Round(members, topics, assignor.assign(members, topics, racks), racks);
        }

        /** How many partitions have a replica in their owner's rack. */
        long local() {
            return IntStream.range(0, members.size())
                    .mapToLong(i -> shares.get(i).stream()
                            .filter(each -> isLocal(each, i))
                            .count())
                    .sum();
        }

        boolean isLocal(PartitionId partition, int member) {
            return racks.racksOf(partition).stream()
                    .anyMatch(rack -> rack.equals(members.get(member).rack()));
        }

        int kept() {
            return IntStream.range(0, members.size())
                    .map(i -> (int) shares.get(i).stream()
                            .filter(members.get(i).previous()::contains)
                            .count())
                    .sum();
        }

        /** The most that any even split of these partitions among all members could leave in place. */
        int keepable() {
            int total = shares.stream().mapToInt(Set::size).sum();
            List<Long> held = members.stream()
                    .map(member -> member.previous().stream()
                            .filter(each -> each.index() < topics.get(each.topicId()))
                            .count())
                    .sorted(Comparator.reverseOrder())
                    .toList();
            return IntStream.range(0, held.size())
                    .map(i -> (int) Math.min(held.get(i), total / held.size() + (i < total % held.size() ? 1 : 0)))
                    .sum();
        }

        Set<Integer> indexes(int member, Uuid topic) {
            return shares.get(member).stream()
                    .filter(each -> each.topicId().equals(topic))
                    .map(PartitionId::index)
                    .collect(Collectors.toSet());
        }

        List<Integer> readers(Uuid topic) {
            return IntStream.range(0, members.size())
                    .filter(i -> members.get(i).topics().contains(topic))
                    .boxed()
                    .toList();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"uniform", "range"})
    void eachPartitionGoesToOneSubscriberAndASecondRunMovesNothing(String name) {
        Assignor assignor = Assignor.named(name);
        forEachRound(assignor, 4, false, (round, seed) -> {
            round.topics.forEach((topic, count) -> {
                List<Integer> readers = round.readers(topic);
                assertThat(readers.stream()
                                .flatMap(i -> round.indexes(i, topic).stream())
                                .sorted())
                        .as(seed)
                        .isEqualTo(IntStream.range(0, readers.isEmpty() ? 0 : count)
                                .boxed()
                                .toList());
            });
            List<Subscriber> again = new ArrayList<>();
            for (Subscriber member : round.members) {
                Set<PartitionId> share = round.shares.get(again.size());
                assertThat(share).as(seed).allMatch(each -> member.topics().contains(each.topicId()));
                again.add(new Subscriber(member.topics(), share, member.rack()));
            }
            assertThat(assignor.assign(again, round.topics, round.racks))
                    .as(seed)
                    .isEqualTo(round.shares);
        });
    }

    @Test
    void uniformLeavesNoPartitionThatASubscriberWithTwoFewerCouldTake() {
        forEachRound(
                UNIFORM,
                4,
                false,
                (round, seed) -> round.shares.forEach(share ->
                        share.forEach(partition -> assertThat(round.readers(partition.topicId()))
                                .as(seed)
                                .allMatch(other -> round.shares.get(other).size() >= share.size() - 1))));
    }

    @Test
    void uniformMovesAsLittleAsPossibleAmongLikeSubscribers() {
        forEachRound(
                UNIFORM,
                4,
                true,
                (round, seed) -> assertThat(round.kept()).as(seed).isEqualTo(round.keepable()));
    }

    @Test
    void uniformSpreadsEachTopicWhenAMemberJoins() {
        Map<Uuid, Integer> topics = Map.of(new Uuid(1, 0), 4, new Uuid(1, 1), 4);
        Set<PartitionId> all = UNIFORM.assign(
                        List.of(new Subscriber(topics.keySet(), Set.of(), null)), topics, PartitionRacks.NONE)
                .get(0);
        List<Subscriber> members =
                List.of(new Subscriber(topics.keySet(), all, null), new Subscriber(topics.keySet(), Set.of(), null));

        var round = Round.of(UNIFORM, members, topics, PartitionRacks.NONE);

        assertThat(topics.keySet()).allMatch(topic -> round.indexes(1, topic).size() == 2);
    }

    @Test
    void rangeSplitsEachTopicEvenlyAndLikeTopicsAlike() {
        forEachRound(
                RANGE,
                4,
                false,
                (round, seed) -> round.topics.forEach((topic, count) -> {
                    List<Integer> readers = round.readers(topic);
                    for (int reader : readers) {
                        assertThat(round.indexes(reader, topic).size() - count / readers.size())
                                .as(seed)
                                .isBetween(0, 1);
                        round.topics.forEach((other, otherCount) -> {
                            if (otherCount.equals(count) && round.readers(other).equals(readers)) {
                                assertThat(round.indexes(reader, other))
                                        .as(seed)
                                        .isEqualTo(round.indexes(reader, topic));
                            }
                        });
                    }
                }));
    }

    @Test
    void rangeMovesAsLittleAsPossible() {
        forEachRound(
                RANGE,
                1,
                true,
                (round, seed) -> assertThat(round.kept()).as(seed).isEqualTo(round.keepable()));
    }

    @Test
    void rangeStartsWithRanges() {
        Uuid topic = new Uuid(1, 0);
        var fresh = new Subscriber(Set.of(topic), Set.of(), null);
        List<Subscriber> members = List.of(fresh, fresh);

        var round = Round.of(RANGE, members, Map.of(topic, 5), PartitionRacks.NONE);

        assertThat(round.indexes(0, topic)).containsOnly(0, 1, 2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"uniform", "range"})
    void noTwoMembersCouldExchangeTheirFirstPartitionsAndHaveMoreInTheirRacks(String name) {
        forEachRound(UNIFORM, 1, true, (history, seed) -> {
            List<Subscriber> fresh = history.members.stream()
                    .map(member -> new Subscriber(member.topics(), Set.of(), member.rack()))
                    .toList();
            var round = Round.of(Assignor.named(name), fresh, history.topics, history.racks);
            // With shares of two sizes, who has which is decided before the exchanges or after them.
            if (round.shares.stream().map(Set::size).distinct().count() == 1) {
                Map<PartitionId, Integer> owners = new HashMap<>();
                IntStream.range(0, fresh.size())
                        .forEach(i -> round.shares.get(i).forEach(each -> owners.put(each, i)));
                owners.forEach((one, first) -> owners.forEach((other, second) -> {
                    int now = (round.isLocal(one, first) ? 1 : 0) + (round.isLocal(other, second) ? 1 : 0);
                    int exchanged = (round.isLocal(one, second) ? 1 : 0) + (round.isLocal(other, first) ? 1 : 0);
                    assertThat(exchanged).as(seed).isLessThanOrEqualTo(now);
                }));
            }
        });
    }

    @ParameterizedTest
    @CsvSource({
        "uniform, 1, 12",
        "range, 1, 12",
        "uniform, 3, 6",
        "range, 3, 6",
        "uniform, 12, 1",
        "uniform, 1, 1",
        "range, 1, 2"
    })
    void membersThatJoinTogetherGetOnlyThePartitionsOfTheirRacks(String name, int topicCount, int size) {
        Map<Uuid, Integer> topics = new HashMap<>();
        IntStream.range(0, topicCount).forEach(i -> topics.put(new Uuid(1, i), size));
        PartitionRacks racks =
                each -> Set.of("rack" + (size == 1 ? each.topicId().getLeastSignificantBits() : each.index()) % 3);
        List<Subscriber> members = IntStream.of(2, 1, 0)
                .mapToObj(rack -> new Subscriber(topics.keySet(), Set.of(), "rack" + rack))
                .toList();

        assertThat(Round.of(Assignor.named(name), members, topics, racks).local())
                .isEqualTo((long) topicCount * size);
    }

    @ParameterizedTest
    @ValueSource(strings = {"uniform", "range"})
    void aMemberThatJoinsLaterIsGivenThePartitionsOfItsRack(String name) {
        Map<Uuid, Integer> topics = Map.of(new Uuid(1, 0), 12);
        PartitionRacks racks = each -> Set.of("rack" + each.index() % 2);
        var alone = new Subscriber(topics.keySet(), Set.of(), "rack0");
        Set<PartitionId> all =
                Assignor.named(name).assign(List.of(alone), topics, racks).get(0);
        List<Subscriber> members = List.of(
                new Subscriber(topics.keySet(), all, "rack0"), new Subscriber(topics.keySet(), Set.of(), "rack1"));

        assertThat(Round.of(Assignor.named(name), members, topics, racks).local())
                .isEqualTo(12);
    }

    /** Each partition is in one or two of three racks. */
    private static PartitionRacks randomRacks(int seed) {
        return partition -> new SplittableRandom(seed * 1009L + partition.hashCode())
                .ints(2, 0, 3)
                .mapToObj(rack -> "rack" + rack)
                .collect(Collectors.toSet());
    }

    private static void forEachRound(
            Assignor assignor, int topicCount, boolean alike, BiConsumer<Round, String> check) {
        for (int seed = 0; seed < 100; seed++) {
            var random = new Random(seed);
            Map<Uuid, Integer> topics = new HashMap<>();
            IntStream.range(0, topicCount)
                    .forEach(i -> topics.put(new Uuid(1, i), random.nextBoolean() ? 12 : 1 + random.nextInt(20)));
            List<Subscriber> members = new ArrayList<>();
            for (int step = 0; step < 12; step++) {
                int dice = random.nextInt(5);
                if (dice == 0 && members.size() > 1) {
                    members.remove(random.nextInt(members.size()));
                } else if (dice == 1 && !members.isEmpty()) {
                    topics.put(new Uuid(1, random.nextInt(topicCount)), 1 + random.nextInt(20));
                } else {
                    Set<Uuid> wanted = topics.keySet().stream()
                            .filter(topic -> alike || random.nextInt(4) > 0)
                            .collect(Collectors.toSet());
                    members.add(
                            random.nextInt(members.size() + 1),
                            new Subscriber(wanted, Set.of(), seed % 2 == 0 ? null : "rack" + random.nextInt(4)));
                }
                var round = Round.of(assignor, members, topics, randomRacks(seed));
                check.accept(round, "seed " + seed + ", step " + step);
                for (int i = 0; i < members.size(); i++) {
                    members.set(
                            i,
                            new Subscriber(
                                    members.get(i).topics(),
                                    round.shares.get(i),
                                    members.get(i).rack()));
                }
            }
        }
    }
}
