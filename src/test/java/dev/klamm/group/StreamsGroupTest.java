package dev.klamm.group;

import static dev.klamm.group.GroupScenario.GROUP;
import static dev.klamm.group.GroupScenario.NON_MEMBER;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.klamm.group.common.GroupDescription;
import dev.klamm.group.common.GroupResult;
import dev.klamm.group.common.GroupState;
import dev.klamm.group.common.GroupType;
import dev.klamm.group.common.RequestingMember;
import dev.klamm.group.streams.StreamsMembership;
import dev.klamm.partition.TxnVerification;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.StreamsGroupDescribeResponseData.DescribedGroup;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;

class StreamsGroupTest {
    private static final int SESSION_MS = 45_000;
    private static final TopicPartition FIRST = new TopicPartition("orders", 0);
    private static final TopicPartition LAST = new TopicPartition("orders", 3);

    private GroupScenario scenario = scenarioWith(Map.of());
    private FakeStreamsThread ann = thread("ann");
    private FakeStreamsThread bob = thread("bob");

    @Test
    void noTaskIsActiveTwiceOrTwiceInAProcessWhateverFails() {
        for (int seed = 0; seed < 25; seed++) {
            try {
                new StreamsGroupTest().failAtRandom(new Random(seed));
            } catch (AssertionError | RuntimeException e) {
                throw new AssertionError("With seed " + seed, e);
            }
        }
    }

    @Test
    void aTaskChangesItsRoleInOneStepSoThatItsStoreStaysOpen() {
        scenario.overrides().set(GROUP, Map.of("streams.num.standby.replicas", "1"));
        scenario.settle(ann);

        beat(bob);
        assertThat(bob.active).isEmpty();
        assertThat(bob.intervalMs()).isEqualTo(250);
        beat(ann);
        assertThat(ann.active).containsOnly(0, 1);
        assertThat(ann.standby).containsOnly(2, 3);

        scenario.settle(ann, bob);
        leave(bob);
        beat(ann);
        assertThat(ann.active).hasSize(4);
        assertThat(ann.standby).isEmpty();
    }

    @Test
    void theFirstAssignmentAndTheNextWaitAndMembersAreToldWhenToCall() {
        scenario.overrides()
                .set(
                        GROUP,
                        Map.of("streams.initial.rebalance.delay.ms", "3000", "streams.assignment.interval.ms", "1000"));
        beat(ann);
        scenario.advanceMs(2000);
        beat(bob);
        assertThat(bob.statuses()).containsExactly(5);
        assertThat(bob.intervalMs()).isEqualTo(1000);

        scenario.advanceMs(1000);
        beat(ann);
        beat(bob);
        assertThat(List.of(ann, bob))
                .allMatch(each -> each.active.size() == 2 && each.statuses().isEmpty());

        leave(bob);
        beat(ann);
        assertThat(ann.statuses()).isEmpty();
        assertThat(scenario.state()).isEqualTo(GroupState.ASSIGNING);
        scenario.advanceMs(ann.intervalMs());
        beat(ann);
        assertThat(ann.active).hasSize(4);
    }

    @Test
    void theEndpointsCoverEveryPartitionWhileTasksChangeHands() {
        scenario.overrides().set(GROUP, Map.of("streams.assignment.interval.ms", "1000"));
        scenario.settle(ann);
        scenario.advanceMs(1000);
        List<Runnable> steps = List.of(
                () -> beat(bob), () -> beat(ann), () -> beat(bob), () -> leave(bob), () -> scenario.advanceMs(1000));

        for (Runnable step : steps) {
            step.run();
            beat(ann);
            assertThat(ann.endpoints.stream()
                            .flatMap(each -> each.activePartitions().stream())
                            .flatMap(topic -> topic.partitions().stream()))
                    .containsExactlyInAnyOrder(0, 1, 2, 3);
        }
        assertThat(ann.endpoints).hasSize(1);
    }

    @Test
    void aFailedCreationIsExplainedAndTriedAgainLessAndLessOften() {
        scenario.deleteTopic("store");
        for (int backoffMs : List.of(1000, 2000, 4000)) {
            beat(ann);
            assertThat(ann.outcome.topicsToCreate())
                    .extracting("name", "partitions")
                    .containsExactly(tuple("store", 4));
            beat(bob);
            assertThat(bob.outcome.topicsToCreate()).isEmpty();
            withGroup(group -> group.onTopicsCreated("No room.", scenario.now()));
            scenario.advanceMs(backoffMs - 1);
            beat(ann);
            assertThat(ann.outcome.topicsToCreate()).isEmpty();
            assertThat(ann.details()).isEqualTo("Internal topics are missing: store. No room.");
            scenario.advanceMs(1);
        }
        assertThat(scenario.state()).isEqualTo(GroupState.NOT_READY);

        scenario.setTopic("store", 4);
        scenario.settle(ann, bob);
        assertThat(ann.statuses()).isEmpty();
        assertThat(scenario.state()).isEqualTo(GroupState.STABLE);
    }

    @Test
    void aNewCoordinatorHasTheSameGroupEvenInTheMiddleOfARevocation() {
        ann.instanceId = "a";
        scenario.overrides().set(GROUP, Map.of("streams.num.standby.replicas", "1"));
        scenario.settle(ann);
        beat(bob);
        beat(ann);
        DescribedGroup before = described();

        assertThat(scenario.storedKeyTypes()).containsOnly(17, 19, 20, 21, 22, 23);
        scenario.failOver();

        assertThat(described()).isEqualTo(before);
        beat(bob);
        assertThat(bob.active).isEmpty();
        scenario.settle(ann, bob);
        assertThat(described().groupEpoch()).isEqualTo(before.groupEpoch());
        assertThat(bob.active).containsOnly(2, 3);
    }

    @Test
    void aMemberThatIsSilentOrDoesNotRevokeIsRemoved() {
        scenario.settle(ann);
        beat(bob);
        beat(ann);
        scenario.advanceMs(GroupScenario.REBALANCE_MS - 1);
        ann.stepWithoutReport();
        beat(bob);
        assertThat(scenario.memberIds()).containsOnly("ann", "bob");

        scenario.advanceMs(1);
        assertThat(scenario.memberIds()).containsOnly("bob");
        scenario.advanceMs(SESSION_MS - 2);
        assertThat(scenario.memberIds()).containsOnly("bob");
        scenario.advanceMs(1);
        assertThat(scenario.state()).isEqualTo(GroupState.EMPTY);
    }

    @Test
    void aStaticMemberGetsItsTasksBackWithoutARebalance() {
        bob.instanceId = "b";
        scenario.settle(ann, bob);
        Set<Integer> tasks = bob.active;
        int epoch = ann.epoch;
        leave(bob);
        scenario.settle(ann);
        var successor = new FakeStreamsThread(scenario, "bob again", bob.process);
        successor.instanceId = "b";

        beat(successor);

        assertThat(successor.active).isEqualTo(tasks);
        assertThat(successor.epoch).isEqualTo(epoch);
    }

    @Test
    void aShutdownOutlivesTheCoordinatorAndEndsWhenNoMemberRuns() {
        ann.instanceId = "a";
        scenario.settle(ann, bob);
        bob.asksForShutdown = true;
        leave(bob);
        scenario.failOver();
        beat(ann);
        assertThat(ann.statuses()).containsExactly(4);

        leave(ann);
        beat(ann);
        assertThat(ann.statuses()).isEmpty();
    }

    @Test
    void anOlderEpochCommitsOnlyForTasksThatHaveStayed() {
        scenario.settle(ann);
        int old = ann.epoch;
        scenario.settle(ann, bob);
        leave(bob);
        scenario.settle(ann);
        scenario.failOver();

        assertThat(commit(ann.caller(old), FIRST)).isEqualTo(Errors.NONE);
        assertThat(commit(ann.caller(old), LAST)).isEqualTo(Errors.STALE_MEMBER_EPOCH);
        assertThat(commit(ann.caller(ann.epoch), LAST)).isEqualTo(Errors.NONE);
        assertThat(commitInTransaction(ann.caller(old), FIRST)).isEqualTo(Errors.NONE);
        assertThat(commitInTransaction(ann.caller(old), LAST)).isEqualTo(Errors.STALE_MEMBER_EPOCH);
        assertThat(commitInTransaction(bob.caller(old), LAST)).isEqualTo(Errors.UNKNOWN_MEMBER_ID);
    }

    @Test
    void offsetsExpireOnlyOnceTheApplicationHasStoppedAndThenNothingIsLeft() {
        scenario.settle(ann);
        commit(ann.caller(ann.epoch), FIRST);
        for (long ms = 0; ms <= GroupScenario.RETENTION_MS; ms += 20_000) {
            scenario.advanceMs(20_000);
            beat(ann);
        }
        leave(ann);
        scenario.failOver();
        scenario.advanceMs(GroupScenario.RETENTION_MS - 1000);
        scenario.commitWrites();
        assertThat(scenario.offset(FIRST)).isEqualTo(7);

        scenario.advanceMs(1000);
        scenario.commitWrites();
        assertThat(scenario.storedKeyTypes()).isEmpty();
        assertThat(scenario.limits().bytes().used()).isZero();
    }

    @Test
    void aStoppedApplicationKeepsItsOffsetsUnderTheOtherProtocol() {
        GroupScenario.Client classic = scenario.client("classic");
        scenario.stabilize(classic);
        commit(classic.caller(), FIRST);
        beat(ann);
        assertThat(ann.error()).isEqualTo(Errors.GROUP_ID_NOT_FOUND);
        classic.leave();
        scenario.commitWrites();

        scenario.settle(ann);
        scenario.failOver();
        assertThat(scenario.storedKeyTypes()).contains(17).doesNotContain(2);
        assertThat(scenario.client("early").join().joinError()).isEqualTo(Errors.INCONSISTENT_GROUP_PROTOCOL);
        leave(ann);
        scenario.stabilize(scenario.client("classic"));
        scenario.failOver();

        assertThat(scenario.storedKeyTypes()).containsOnly(1, 2);
        assertThat(scenario.offset(FIRST)).isEqualTo(7);
    }

    @Test
    void retentionStillCountsFromTheLastMemberAfterAChangeOfProtocol() {
        scenario.settle(ann);
        commit(ann.caller(ann.epoch), FIRST);
        for (long ms = 0; ms <= GroupScenario.RETENTION_MS; ms += 20_000) {
            scenario.advanceMs(20_000);
            beat(ann);
        }
        leave(ann);

        GroupScenario.Client classic = scenario.client("classic");
        classic.takesIdFirst = true;
        assertThat(classic.join().joinError()).isEqualTo(Errors.MEMBER_ID_REQUIRED);
        scenario.advanceMs(GroupScenario.RETENTION_MS - 1000);
        scenario.commitWrites();
        assertThat(scenario.offset(FIRST)).isEqualTo(7);

        scenario.advanceMs(1000);
        scenario.commitWrites();
        assertThat(scenario.storedKeyTypes()).isEmpty();
    }

    @Test
    void aMemberThatIsRefusedDoesNotChangeTheProtocol() {
        scenario.settle(ann);
        leave(ann);
        GroupScenario.Client classic = scenario.client("classic");
        classic.id = "removed long ago";
        assertThat(classic.join().joinError()).isEqualTo(Errors.UNKNOWN_MEMBER_ID);
        assertThat(scenario.shard().describe(GROUP).type()).isEqualTo(GroupType.STREAMS);

        classic.id = "";
        scenario.stabilize(classic);
        classic.leave();
        scenario.limits().bytes().add(1L << 40);
        beat(ann);
        assertThat(ann.error()).isEqualTo(Errors.POLICY_VIOLATION);
        assertThat(scenario.shard().describe(GROUP).type()).isEqualTo(GroupType.CLASSIC);
    }

    @Test
    void onlyTheOffsetsOfTopicsThatMembersDoNotReadCanBeDeleted() {
        var former = new TopicPartition("former", 0);
        scenario.settle(ann);
        commit(ann.caller(ann.epoch), FIRST);
        commit(ann.caller(ann.epoch), former);

        var reply = new CompletableFuture<GroupResult<Set<TopicPartition>>>();
        scenario.shard().deleteOffsets(GROUP, Set.of(FIRST, former), reply::complete);
        scenario.commitWrites();

        assertThat(reply).isCompletedWithValue(GroupResult.of(Set.of(FIRST)));
        assertThat(scenario.shard().offsets(GROUP, null)).containsOnlyKeys(FIRST);
    }

    @Test
    void aStaticMemberThatReturnsWithAnOlderTopologyInheritsNoTasks() {
        scenario.overrides().set(GROUP, Map.of("streams.assignment.interval.ms", "1000"));
        ann.instanceId = "a";
        ann.topologyEpoch = 1;
        scenario.settle(ann);
        leave(ann);

        ann.topologyEpoch = 0;
        beat(ann);

        assertThat(ann.statuses()).containsExactly(0);
        assertThat(ann.active).isEmpty();
    }

    @Test
    void onlyAnEmptyGroupTakesAnotherTopologyAndAnOlderOneGetsNoTasks() {
        scenario.settle(ann);
        scenario.setTopic("other", 4);
        bob.store = "other";
        bob.topologyEpoch = 1;
        beat(bob);
        assertThat(bob.error()).isEqualTo(Errors.INVALID_REQUEST);

        leave(ann);
        scenario.settle(bob, ann);
        assertThat(bob.active).hasSize(4);
        assertThat(ann.statuses()).containsExactly(0);
    }

    @Test
    void theDescriptionShowsWhoReadsEachPartition() {
        scenario.settle(ann, bob);

        GroupDescription group = scenario.shard().describe(GROUP);

        assertThat(group.protocolType()).isEqualTo("streams");
        assertThat(group.partitionsOf(group.members().get(0))).containsExactly(FIRST, new TopicPartition("orders", 1));
    }

    @Test
    void tasksAndMembersAreLimited() {
        scenario = scenarioWith(Map.of("max.groups.bytes", "100000", "group.streams.max.size", "1"));
        ann = thread("ann");
        bob = thread("bob");
        commit(NON_MEMBER, FIRST);
        scenario.overrides().set(GROUP, Map.of("streams.initial.rebalance.delay.ms", "1"));
        beat(ann);
        scenario.limits().bytes().add(200_000);
        scenario.advanceMs(1);
        beat(ann);
        assertThat(ann.details()).contains("max.groups.bytes");
        beat(bob);
        assertThat(bob.error()).isEqualTo(Errors.GROUP_MAX_SIZE_REACHED);

        scenario.limits().bytes().add(-200_000);
        beat(ann);
        assertThat(ann.active).hasSize(4);
        long withMember = scenario.limits().bytes().used();
        leave(ann);
        assertThat(scenario.limits().bytes().used()).isLessThan(withMember);
        scenario.limits().bytes().add(200_000);
        beat(bob);
        assertThat(bob.error()).isEqualTo(Errors.POLICY_VIOLATION);
        scenario.limits().bytes().add(-200_000);
        bob.step();
        scenario.failOver();
        scenario.shard().onUnloaded();
        assertThat(scenario.limits().bytes().used()).isZero();
    }

    private void failAtRandom(Random random) {
        List<FakeStreamsThread> threads = IntStream.range(0, 6)
                .mapToObj(i -> new FakeStreamsThread(scenario, "m" + i, "p" + i / 2))
                .toList();
        threads.get(0).instanceId = "static";
        int partitions = 4;
        int standbys = 0;
        for (int step = 0; step < 300; step++) {
            FakeStreamsThread thread = threads.get(random.nextInt(threads.size()));
            thread.losesResponses = random.nextInt(8) == 0;
            switch (random.nextInt(40)) {
                case 0, 1 -> thread.leave();
                case 2 -> scenario.failOver();
                case 3 -> {
                    if (scenario.isWriting()) {
                        scenario.failWrite(Errors.REQUEST_TIMED_OUT);
                    }
                }
                case 4 -> scenario.setTopic("orders", ++partitions);
                case 5 -> {
                    standbys = random.nextInt(3);
                    scenario.overrides().set(GROUP, Map.of("streams.num.standby.replicas", "" + standbys));
                }
                default -> thread.step();
            }
            if (random.nextBoolean()) {
                scenario.setTopic("store", partitions);
                scenario.commitWrites();
            }
            assertExclusive(threads);
        }
        scenario.setTopic("store", partitions);
        threads.forEach(thread -> thread.losesResponses = false);
        scenario.settle(threads.toArray(FakeReader[]::new));

        assertExclusive(threads);
        assertThat(scenario.state()).isEqualTo(GroupState.STABLE);
        assertThat(threads.stream().flatMap(thread -> thread.active.stream())).hasSize(partitions);
        assertThat(threads.stream().flatMap(thread -> thread.standby.stream())).hasSize(partitions * standbys);
        List<Set<Integer>> truth = threads.stream().map(thread -> thread.active).toList();
        for (FakeStreamsThread thread : threads) {
            assertThat(thread.endpoints.stream()
                            .map(each -> each.activePartitions().stream()
                                    .flatMap(topic -> topic.partitions().stream())
                                    .collect(toSet()))
                            .toList())
                    .isEqualTo(truth);
        }
    }

    private static void assertExclusive(List<FakeStreamsThread> threads) {
        List<String> claims = new ArrayList<>();
        for (FakeStreamsThread thread : threads) {
            thread.active.forEach(task -> claims.addAll(List.of("active " + task, thread.process + " " + task)));
            thread.standby.forEach(task -> claims.add(thread.process + " " + task));
        }
        assertThat(claims).hasSize(Set.copyOf(claims).size());
    }

    private static GroupScenario scenarioWith(Map<String, String> more) {
        Map<String, String> settings = new HashMap<>(more);
        settings.put("group.streams.initial.rebalance.delay.ms", "0");
        settings.put("group.streams.assignment.interval.ms", "0");
        var scenario = new GroupScenario(settings);
        scenario.setTopic("orders", 4);
        scenario.setTopic("store", 4);
        return scenario;
    }

    private FakeStreamsThread thread(String name) {
        return new FakeStreamsThread(scenario, name, name + "'s process");
    }

    private void beat(FakeStreamsThread thread) {
        thread.step();
        scenario.commitWrites();
    }

    private void leave(FakeStreamsThread thread) {
        thread.leave();
        scenario.commitWrites();
    }

    private Errors commit(RequestingMember caller, TopicPartition partition) {
        CompletableFuture<Errors> reply = scenario.commit(caller, partition, 7);
        scenario.commitWrites();
        return reply.getNow(null);
    }

    private Errors commitInTransaction(RequestingMember caller, TopicPartition partition) {
        var reply = new CompletableFuture<Errors>();
        scenario.shard()
                .commitInTransaction(
                        GROUP,
                        caller,
                        new TxnVerification("app", 1, (short) 0, true),
                        Map.of(partition, scenario.shard().offsets(GROUP, null).get(partition)),
                        reply::complete);
        scenario.commitWrites();
        return reply.getNow(null);
    }

    private DescribedGroup described() {
        var described = new CompletableFuture<DescribedGroup>();
        withGroup(group -> described.complete(group.describeWithTasks()));
        return described.getNow(null);
    }

    private void withGroup(Consumer<StreamsMembership> action) {
        scenario.shard()
                .find(
                        GROUP,
                        StreamsMembership.class,
                        (error, message) -> {
                            throw new AssertionError(message);
                        },
                        action);
    }
}
