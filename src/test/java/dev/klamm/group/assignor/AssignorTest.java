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
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Properties of both assignors, over seeded histories in which members come and go and topics change size. */
class AssignorTest {
    private static final Assignor UNIFORM = Assignor.named("uniform");
    private static final Assignor RANGE = Assignor.named("range");

    private record Round(List<Subscriber> members, Map<Uuid, Integer> topics, List<Set<PartitionId>> shares) {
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
                again.add(new Subscriber(member.topics(), share));
            }
            assertThat(assignor.assign(again, round.topics)).as(seed).isEqualTo(round.shares);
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
        Set<PartitionId> all = UNIFORM.assign(List.of(new Subscriber(topics.keySet(), Set.of())), topics)
                .get(0);
        List<Subscriber> members =
                List.of(new Subscriber(topics.keySet(), all), new Subscriber(topics.keySet(), Set.of()));

        var round = new Round(members, topics, UNIFORM.assign(members, topics));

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
        var fresh = new Subscriber(Set.of(topic), Set.of());
        List<Subscriber> members = List.of(fresh, fresh);

        var round = new Round(members, Map.of(topic, 5), RANGE.assign(members, Map.of(topic, 5)));

        assertThat(round.indexes(0, topic)).containsOnly(0, 1, 2);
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
                    members.add(random.nextInt(members.size() + 1), new Subscriber(wanted, Set.of()));
                }
                List<Set<PartitionId>> shares = assignor.assign(members, topics);
                check.accept(new Round(members, topics, shares), "seed " + seed + ", step " + step);
                for (int i = 0; i < members.size(); i++) {
                    members.set(i, new Subscriber(members.get(i).topics(), shares.get(i)));
                }
            }
        }
    }
}
