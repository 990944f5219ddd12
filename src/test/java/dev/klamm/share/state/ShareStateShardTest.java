package dev.klamm.share.state;

import static dev.klamm.share.state.DeliveryState.ACKNOWLEDGED;
import static dev.klamm.share.state.DeliveryState.ARCHIVED;
import static dev.klamm.share.state.DeliveryState.AVAILABLE;
import static dev.klamm.share.state.ShareUpdate.KEEP_ALL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.capacity.Capacity;
import dev.klamm.capacity.Limit;
import dev.klamm.coordinator.CoordinatorRecord;
import dev.klamm.coordinator.CoordinatorShard;
import dev.klamm.coordinator.CoordinatorWriter;
import dev.klamm.coordinator.Now;
import dev.klamm.share.state.StateOperation.Delete;
import dev.klamm.share.state.StateOperation.Initialize;
import dev.klamm.share.state.StateOperation.Read;
import dev.klamm.share.state.StateOperation.Summarize;
import dev.klamm.share.state.StateOperation.Write;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;

class ShareStateShardTest {
    private static final Now NOW = new Now(0, 0x1a2d6e4f6ecL);
    private static final ShareKey KEY = key(0);
    private static final int SEEDS = 100;

    /** A shard whose writes complete when the test says so. */
    private static final class Coordinator implements CoordinatorWriter {
        private record Pending(List<CoordinatorRecord> records, Completion completion) {}

        final Capacity capacity;
        final ShareStateShard shard;
        final List<CoordinatorRecord> log = new ArrayList<>();
        final Deque<Pending> pending = new ArrayDeque<>();

        Coordinator(List<CoordinatorRecord> stored, long maxBytes) {
            capacity = new Capacity(Limit.SHARE_STATE_BYTES, () -> maxBytes);
            shard = new ShareStateShard(this, capacity);
            stored.forEach(record -> shard.replay(
                    0,
                    CoordinatorShard.NO_TRANSACTION,
                    ByteBuffer.wrap(record.key()),
                    record.value() == null ? null : ByteBuffer.wrap(record.value())));
            shard.onLoaded(NOW);
        }

        Coordinator() {
            this(List.of(), Long.MAX_VALUE);
        }

        @Override
        public void write(List<CoordinatorRecord> records, Completion completion) {
            pending.add(new Pending(records, completion));
        }

        @Override
        public void writeInTransaction(
                long producerId, short epoch, List<CoordinatorRecord> records, Completion completion) {
            throw new AssertionError();
        }

        List<StateOutcome> begin(ShareKey key, StateOperation operation) {
            List<StateOutcome> replies = new ArrayList<>();
            shard.handle(new StateCall(key, operation), NOW, replies::add);
            return replies;
        }

        void completeNext(Errors error) {
            Pending write = pending.remove();
            if (error == Errors.NONE) {
                log.addAll(write.records);
            }
            write.completion.onDone(error, NOW);
        }

        void commitAll() {
            while (!pending.isEmpty()) {
                completeNext(Errors.NONE);
            }
        }

        StateOutcome run(ShareKey key, StateOperation operation) {
            List<StateOutcome> replies = begin(key, operation);
            commitAll();
            assertThat(replies).hasSize(1);
            return replies.get(0);
        }

        Errors error(StateOperation operation) {
            return run(KEY, operation).error();
        }

        ShareState read(int leaderEpoch) {
            return (ShareState) run(KEY, new Read(leaderEpoch)).found();
        }
    }

    private final Coordinator coordinator = new Coordinator();

    @Test
    void updatesCommuteAndRepeatAndGiveEachOffsetItsHighestValues() {
        for (int seed = 0; seed < SEEDS; seed++) {
            var random = new Random(seed);
            List<ShareUpdate> updates = new ArrayList<>(Stream.generate(() -> randomUpdate(random, 1, 1, KEEP_ALL))
                    .limit(6)
                    .toList());
            ShareState first = stateAfter(updates);
            assertThat(first.startOffset())
                    .isEqualTo(updates.stream()
                            .mapToLong(ShareUpdate::startOffset)
                            .max()
                            .orElseThrow());
            assertThat(byOffset(first.batches(), 0))
                    .as("seed " + seed)
                    .isEqualTo(byOffset(
                            updates.stream()
                                    .flatMap(update -> update.batches().stream())
                                    .toList(),
                            first.startOffset()));

            updates.addAll(List.copyOf(updates.subList(0, 3)));
            Collections.shuffle(updates, random);
            assertThat(stateAfter(updates)).as("seed " + seed).isEqualTo(first);
        }
    }

    @Test
    void aReplayOfTheWholeOrTheCompactedLogEqualsTheLiveState() {
        for (int seed = 0; seed < SEEDS; seed++) {
            var random = new Random(seed);
            var live = new Coordinator();
            List<List<StateOutcome>> replies = new ArrayList<>();
            for (int step = 0; step < 60; step++) {
                replies.add(live.begin(key(random.nextInt(3)), randomOperation(random, step / 20)));
                while (!live.pending.isEmpty() && random.nextBoolean()) {
                    live.completeNext(random.nextInt(6) == 0 ? Errors.COORDINATOR_NOT_AVAILABLE : Errors.NONE);
                }
            }
            live.commitAll();
            assertThat(replies).as("seed " + seed).allMatch(each -> each.size() == 1);
            Map<ByteBuffer, CoordinatorRecord> last = new LinkedHashMap<>();
            live.log.forEach(record -> last.put(ByteBuffer.wrap(record.key()), record));
            var whole = new Coordinator(live.log, Long.MAX_VALUE);
            var compacted = new Coordinator(
                    last.values().stream()
                            .filter(record -> record.value() != null)
                            .toList(),
                    Long.MAX_VALUE);

            List<Object> expected = contentsOf(live);
            assertThat(contentsOf(whole)).as("seed " + seed).isEqualTo(expected);
            assertThat(contentsOf(compacted)).as("seed " + seed).isEqualTo(expected);
        }
    }

    @Test
    void aReplacedCoordinatorAnswersNothingFromItsState() {
        coordinator.run(KEY, new Initialize(5, 0));
        for (ShareKey key : List.of(KEY, key(1))) {
            for (StateOperation operation :
                    List.of(new Summarize(), new Read(0), new Initialize(5, 0), new Delete(1), write(4, 0, 0))) {
                List<StateOutcome> replies = coordinator.begin(key, operation);
                assertThat(replies).isEmpty();
                coordinator.completeNext(Errors.NOT_COORDINATOR);
                assertThat(replies).containsExactly(StateOutcome.refusal(Errors.NOT_COORDINATOR));
            }
        }
    }

    @Test
    void summariesShareAWriteButNotOneThatBeganBeforeThem() {
        List<StateOutcome> first = coordinator.begin(KEY, new Summarize());
        List<StateOutcome> second = coordinator.begin(KEY, new Summarize());
        List<StateOutcome> third = coordinator.begin(key(1), new Summarize());
        coordinator.completeNext(Errors.NONE);
        assertThat(List.of(first.size(), second.size(), third.size())).containsExactly(1, 0, 0);
        coordinator.completeNext(Errors.NONE);
        assertThat(List.of(first.size(), second.size(), third.size())).containsExactly(1, 1, 1);
    }

    @Test
    void epochsFenceLateCalls() {
        assertThat(coordinator.error(write(5, 0, 1))).isEqualTo(Errors.FENCED_STATE_EPOCH);
        coordinator.run(KEY, new Initialize(5, 0));
        coordinator.read(3);
        assertThat(coordinator.error(write(5, 2, 1))).isEqualTo(Errors.FENCED_LEADER_EPOCH);
        assertThat(coordinator.error(new Read(2))).isEqualTo(Errors.FENCED_LEADER_EPOCH);
        assertThat(coordinator.error(write(4, 3, 1))).isEqualTo(Errors.FENCED_STATE_EPOCH);
        assertThat(coordinator.error(write(6, 3, 1))).isEqualTo(Errors.FENCED_STATE_EPOCH);
        assertThat(coordinator.error(new Initialize(4, 1))).isEqualTo(Errors.FENCED_STATE_EPOCH);
        assertThat(coordinator.error(write(5, 3, 7))).isEqualTo(Errors.NONE);
        assertThat(coordinator.error(new Initialize(5, 0))).isEqualTo(Errors.NONE);
        assertThat(coordinator.error(new Delete(5))).isEqualTo(Errors.NONE);
        assertThat(coordinator.read(3).startOffset()).isEqualTo(7);

        coordinator.run(KEY, new Initialize(6, 2));
        assertThat(coordinator.error(new Read(2))).isEqualTo(Errors.FENCED_LEADER_EPOCH);
        assertThat(coordinator.read(3)).isEqualTo(new ShareState(6, -1, 2, List.of(), DeliveryTotals.NONE));
        coordinator.run(KEY, new Delete(7));
        assertThat(coordinator.read(3)).isNull();
        assertThat(coordinator.capacity.used()).isZero();
    }

    @Test
    void aTruncationCountsOnlyOnceInItsLeaderEpoch() {
        coordinator.run(KEY, new Initialize(1, 0));
        coordinator.run(KEY, write(1, 0, 10, batch(12, 20, ARCHIVED)));
        var truncation = new Write(new ShareUpdate(1, 1, 15, 10, List.of(), DeliveryTotals.NONE));
        coordinator.run(KEY, truncation);
        coordinator.run(KEY, write(1, 1, 10, batch(16, 16, ACKNOWLEDGED)));
        coordinator.run(KEY, truncation);
        assertThat(coordinator.read(1).batches()).containsExactly(batch(12, 14, ARCHIVED), batch(16, 16, ACKNOWLEDGED));

        coordinator.run(KEY, new Write(new ShareUpdate(1, 2, 4, 4, List.of(), DeliveryTotals.NONE)));
        assertThat(coordinator.read(2)).isEqualTo(new ShareState(1, 2, 4, List.of(), DeliveryTotals.NONE));
    }

    @Test
    void aFullCoordinatorRefusesNewStateAndOrdinaryQueuesGoOn() {
        var small = new Coordinator(List.of(), 100);
        small.begin(KEY, new Initialize(1, 0));
        StateOutcome refused = small.run(key(1), new Initialize(1, 0));
        assertThat(refused.error()).isEqualTo(Errors.POLICY_VIOLATION);
        assertThat(refused.message()).contains("max.share.state.bytes", "delete unused share groups");
        assertThat(small.error(new Initialize(2, 0))).isEqualTo(Errors.NONE);
        assertThat(small.error(scattered(ShareStateShard.RESERVED_BATCHES))).isEqualTo(Errors.NONE);
        assertThat(small.error(scattered(ShareStateShard.RESERVED_BATCHES + 1))).isEqualTo(Errors.POLICY_VIOLATION);

        small.shard.onTopicsDeleted(Set.of(KEY.topicId()), NOW);
        small.commitAll();
        assertThat(small.run(key(1), new Initialize(1, 0)).error()).isEqualTo(Errors.NONE);
        small.shard.onUnloaded();
        assertThat(small.capacity.used()).isZero();
    }

    @Test
    void theLargestStateFitsARecord() {
        var longest = new ShareKey("g".repeat(Short.MAX_VALUE), KEY.topicId(), 0);
        coordinator.run(longest, new Initialize(2, 0));
        assertThat(coordinator
                        .run(longest, scattered(ShareStateShard.MAX_BATCHES))
                        .error())
                .isEqualTo(Errors.NONE);
        CoordinatorRecord record = coordinator.log.get(1);
        assertThat(record.key().length + record.value().length).isLessThan(1 << 20);
        assertThat(coordinator
                        .run(longest, scattered(ShareStateShard.MAX_BATCHES + 1))
                        .error())
                .isEqualTo(Errors.POLICY_VIOLATION);
    }

    /** The bytes are those that Kafka 4.4 stored for the same request. */
    @Test
    void aRecordHasKafkasFormat() {
        var key = new ShareKey("a:b", Uuid.fromString("eb1JI1Y5Q56KSyOD5E01PQ"), 1);
        coordinator.run(key, new Initialize(1, 4));
        assertThat(coordinator.log.get(0).key())
                .asHexString()
                .isEqualToIgnoringCase("00000003613a6279bd49235639439e8a4b2383e44d353d00000001");
        assertThat(coordinator.log.get(0).value())
                .asHexString()
                .isEqualToIgnoringCase(
                        "00000000000000000001000000000000000000000004000001a2d6e4f6ec000001a2d6e4f6ec0101000400000000");
    }

    private static List<Object> contentsOf(Coordinator coordinator) {
        List<Object> contents = new ArrayList<>(List.of(coordinator.capacity.used()));
        for (int partition = 0; partition < 3; partition++) {
            contents.add(coordinator.run(key(partition), new Summarize()));
            contents.add(coordinator.run(key(partition), new Read(99)));
        }
        return contents;
    }

    private static ShareState stateAfter(List<ShareUpdate> updates) {
        ShareSnapshot snapshot = ShareSnapshot.initial(null, 1, ShareState.NO_OFFSET, 0);
        for (ShareUpdate update : updates) {
            snapshot = snapshot.with(update);
        }
        return snapshot.state();
    }

    private static Map<Long, List<Integer>> byOffset(List<StateBatch> batches, long startOffset) {
        Map<Long, List<Integer>> highest = new TreeMap<>();
        for (StateBatch batch : batches) {
            for (long offset = Math.max(startOffset, batch.firstOffset()); offset <= batch.lastOffset(); offset++) {
                highest.merge(
                        offset,
                        List.of(List.of(DeliveryState.values()).indexOf(batch.state()), (int) batch.deliveryCount()),
                        (one, other) ->
                                List.of(Math.max(one.get(0), other.get(0)), Math.max(one.get(1), other.get(1))));
            }
        }
        return highest;
    }

    private static StateOperation randomOperation(Random random, int epoch) {
        int leaderEpoch = epoch + random.nextInt(2);
        return switch (random.nextInt(12)) {
            case 0, 1, 2 -> new Initialize(epoch, random.nextInt(5) - 1);
            case 3 -> new Delete(epoch + random.nextInt(2));
            case 4 -> new Read(leaderEpoch);
            case 5 -> new Summarize();
            default ->
                new Write(
                        randomUpdate(random, epoch, leaderEpoch, random.nextBoolean() ? KEEP_ALL : random.nextInt(40)));
        };
    }

    private static ShareUpdate randomUpdate(Random random, int stateEpoch, int leaderEpoch, long truncateTo) {
        List<StateBatch> batches = random.ints(random.nextInt(5), 0, 40)
                .mapToObj(first -> new StateBatch(
                        first,
                        first + random.nextLong(8),
                        List.of(DeliveryState.values()).get(random.nextInt(4)),
                        (short) random.nextInt(3)))
                .toList();
        return new ShareUpdate(
                stateEpoch,
                leaderEpoch,
                truncateTo,
                random.nextInt(15) - 1,
                batches,
                new DeliveryTotals(random.nextInt(9), random.nextInt(9)));
    }

    private static Write scattered(int batches) {
        return write(
                2,
                0,
                0,
                LongStream.range(0, batches)
                        .mapToObj(index -> batch(2 * index, 2 * index, AVAILABLE))
                        .toArray(StateBatch[]::new));
    }

    private static Write write(int stateEpoch, int leaderEpoch, long startOffset, StateBatch... batches) {
        return new Write(
                new ShareUpdate(stateEpoch, leaderEpoch, KEEP_ALL, startOffset, List.of(batches), DeliveryTotals.NONE));
    }

    private static StateBatch batch(long first, long last, DeliveryState state) {
        return new StateBatch(first, last, state, (short) 1);
    }

    private static ShareKey key(int partition) {
        return new ShareKey("workers", new Uuid(7, 7), partition);
    }
}
