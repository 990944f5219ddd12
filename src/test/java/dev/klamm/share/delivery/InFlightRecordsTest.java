package dev.klamm.share.delivery;

import static dev.klamm.share.delivery.Acknowledgement.ACCEPT;
import static dev.klamm.share.delivery.Acknowledgement.REJECT;
import static dev.klamm.share.delivery.Acknowledgement.RELEASE;
import static dev.klamm.share.delivery.Acknowledgement.RENEW;
import static dev.klamm.share.state.DeliveryState.ACKNOWLEDGED;
import static dev.klamm.share.state.DeliveryState.ARCHIVED;
import static dev.klamm.share.state.DeliveryState.ARCHIVING;
import static dev.klamm.share.state.DeliveryState.AVAILABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.klamm.share.state.DeliveryState;
import dev.klamm.share.state.DeliveryTotals;
import dev.klamm.share.state.ShareState;
import dev.klamm.share.state.ShareUpdate;
import dev.klamm.share.state.StateBatch;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.errors.ApiException;
import org.junit.jupiter.api.Test;

class InFlightRecordsTest {
    private static final DeliveryRules RULES = new DeliveryRules(1000, 5, 100, 50, true, false);
    private static final Acquisition.Limits ROOMY = new Acquisition.Limits(500, 500, false);

    @Test
    void agreesWithAModelOfSingleRecords() {
        for (int seed = 0; seed < 40; seed++) {
            try {
                new Model(new Random(seed)).run();
            } catch (AssertionError | RuntimeException e) {
                throw new AssertionError("Seed " + seed, e);
            }
        }
    }

    @Test
    void aRecordThatCrashesItsConsumerTakesNoOtherWithIt() {
        for (int limit = 2; limit <= 10; limit++) {
            var rules = new DeliveryRules(1000, limit, 100, 0, true, true);
            var records = stored(0, InFlightRecords.NONE);
            while (records.nextOffset(rules) < 64) {
                List<AcquiredRange> got = acquire(records, rules, 63);
                if (got.stream().anyMatch(range -> range.firstOffset() <= 20 && 20 <= range.lastOffset())) {
                    records.releaseAllOf("ann", rules);
                } else {
                    got.forEach(range ->
                            records.acknowledge("ann", all(range.firstOffset(), range.lastOffset(), ACCEPT), rules, 0));
                }
            }
            assertThat(records.givenUp(9)).containsExactly(new InFlightRecords.GivenUp(20, 20, (short) limit, false));
        }
    }

    @Test
    void recordsThatLeaveNoTraceAreCountedOnce() {
        var records = stored(0, InFlightRecords.NONE);
        acquire(records, RULES, 2);
        records.acknowledge("ann", all(1, 1, ACCEPT), RULES, 0);
        assertThat(records.finishedCount()).isEqualTo(1);

        records.onLogStart(10);
        records.onLogStart(10);
        assertThat(records.deletedUndeliveredCount()).isEqualTo(7);

        records.releaseAllOf("ann", new DeliveryRules(1000, 1, 100, 0, true, false));
        assertThat(records.exhaustedCount()).isEqualTo(2);
    }

    @Test
    void aGapOfBillionsTakesNoRoomInTheWindow() {
        var records = stored(0, InFlightRecords.NONE);
        Acquisition acquisition = records.beginAcquisition(ROOMY, RULES);
        acquisition.offer(0, 0);
        acquisition.skip(1, 8_999_999_999L);
        acquisition.offer(9_000_000_000L, 9_000_000_001L);

        assertThat(records.lock(acquisition, "ann", 9)).hasSize(2);
        assertThat(records.nextOffset(RULES)).isEqualTo(9_000_000_002L);
        assertThat(records.takeUpdate(0).batches())
                .containsExactly(new StateBatch(1, 8_999_999_999L, ARCHIVED, (short) 0));
    }

    @Test
    void aHugeBatchExceedsTheWindowOnlyByTheOvershoot() {
        var records = stored(0, InFlightRecords.NONE);

        assertThat(acquire(records, RULES, 999_999)).containsExactly(new AcquiredRange(0, 149, (short) 1));
        assertThat(records.nextOffset(RULES)).isEqualTo(InFlightRecords.NONE);
    }

    @Test
    void stateAboutRecordsThatTheLogHasLostIsDropped() {
        var partly = stored(5, 8, new StateBatch(6, 20, ACKNOWLEDGED, (short) 1));
        assertThat(partly.takeUpdate(1).truncateTo()).isEqualTo(8);
        assertThat(acquire(partly, RULES, 9))
                .containsExactly(new AcquiredRange(5, 5, (short) 1), new AcquiredRange(8, 9, (short) 1));

        ShareUpdate wholly = stored(50, 8).takeUpdate(1);
        assertThat(List.of(wholly.truncateTo(), wholly.startOffset())).containsOnly(8L);
        assertThat(stored(8, 8).hasUpdate()).isFalse();
    }

    private static InFlightRecords stored(long startOffset, long validBelow, StateBatch... batches) {
        return new InFlightRecords(
                new ShareState(1, 0, startOffset, List.of(batches), DeliveryTotals.NONE), 0, validBelow, RULES);
    }

    private static List<AcquiredRange> acquire(InFlightRecords records, DeliveryRules rules, long lastOfBatch) {
        Acquisition acquisition = records.beginAcquisition(ROOMY, rules);
        acquisition.offer(records.nextOffset(rules), lastOfBatch);
        return records.lock(acquisition, "ann", 1000);
    }

    private static List<Acknowledgement> all(long first, long last, byte type) {
        return List.of(new Acknowledgement(first, last, List.of(type)));
    }

    /** Keeps an object for each record, and beside it what the updates so far would have stored. */
    private static final class Model {
        private static final int SIZE = 240;

        private static final class Entry {
            DeliveryState state = AVAILABLE;
            int count;
            String holder;
            long expiresAtMs;
            DeliveryState storedState = AVAILABLE;
            short storedCount;

            boolean isAvailable() {
                return state == AVAILABLE && holder == null;
            }
        }

        private final Random random;
        private final DeliveryRules rules;
        private final List<Entry> entries =
                Stream.generate(Entry::new).limit(SIZE).toList();
        /** The log's batches by their last offsets. False for one that has nothing to deliver. */
        private final NavigableMap<Integer, Boolean> batches = new TreeMap<>(Map.of(SIZE - 1, true));

        private InFlightRecords records = stored(0, InFlightRecords.NONE);
        private long nowMs;

        Model(Random random) {
            this.random = random;
            rules = new DeliveryRules(
                    100, 2 + random.nextInt(5), 5 + random.nextInt(40), random.nextInt(8), true, random.nextBoolean());
            for (int last = 0; last < SIZE; last += 1 + random.nextInt(12)) {
                batches.put(last, random.nextInt(6) > 0);
            }
        }

        void run() {
            for (int step = 0; records.startOffset() < SIZE; step++) {
                assertThat(step).as("steps until all records are finished").isLessThan(50_000);
                String member = "m" + random.nextInt(3);
                int choice = random.nextInt(100);
                if (choice < 35) {
                    acquire(member);
                } else if (choice < 85) {
                    acknowledge(member);
                } else if (choice < 90) {
                    nowMs += random.nextInt(60);
                    records.expireLocks(rules, nowMs);
                    entries.stream()
                            .filter(each -> each.holder != null && each.expiresAtMs <= nowMs)
                            .forEach(this::fail);
                } else if (choice < 92) {
                    records.releaseAllOf(member, rules);
                    entries.stream().filter(each -> member.equals(each.holder)).forEach(this::fail);
                } else if (choice < 93) {
                    int logStart = Math.min(SIZE, start() + random.nextInt(9));
                    records.onLogStart(logStart);
                    archive(0, logStart - 1);
                } else if (choice < 98) {
                    writeDeadLetters();
                } else {
                    changeLeader();
                }
                compare();
            }
        }

        private void acquire(String member) {
            int usable = start()
                    + (int) entries.stream()
                            .skip(start())
                            .takeWhile(each -> !each.isAvailable())
                            .count();
            long room = rules.maxRecordLocks() - records.deliveredCount();
            long next = records.nextOffset(rules);
            if (room > 0) {
                assertThat(next).isEqualTo(usable);
            }
            if (next >= SIZE) {
                return;
            }
            var limits = new Acquisition.Limits(1 + random.nextInt(30), random.nextInt(20), random.nextBoolean());
            Acquisition acquisition = records.beginAcquisition(limits, rules);
            for (int from = (int) next; from < SIZE && !acquisition.isComplete(); from = batches.ceilingKey(from) + 1) {
                if (batches.ceilingEntry(from).getValue()) {
                    acquisition.offer(from, batches.ceilingKey(from));
                } else {
                    acquisition.skip(from, batches.ceilingKey(from));
                    archive(from, batches.ceilingKey(from));
                }
            }
            List<Entry> acquired = new ArrayList<>();
            for (AcquiredRange range : records.lock(acquisition, member, nowMs + 100)) {
                for (Entry entry : entries.subList((int) range.firstOffset(), (int) range.lastOffset() + 1)) {
                    assertThat(entry.isAvailable()).isTrue();
                    assertThat(++entry.count).isEqualTo(range.deliveryCount());
                    entry.holder = member;
                    entry.expiresAtMs = nowMs + 100;
                    acquired.add(entry);
                }
            }
            assertThat(entries.get((int) next).isAvailable()).isFalse();
            boolean hasLastAttempt = acquired.stream().anyMatch(each -> each.count >= rules.deliveryCountLimit());
            assertThat(acquired.size())
                    .isLessThanOrEqualTo(hasLastAttempt ? 1 : limits.maxRecords() + (limits.strict() ? 0 : 12));
            assertThat(records.deliveredCount()).isLessThanOrEqualTo(rules.maxRecordLocks() + rules.maxOvershoot());
        }

        private void acknowledge(String member) {
            int[] held = IntStream.range(0, SIZE)
                    .filter(offset -> member.equals(entries.get(offset).holder))
                    .toArray();
            if (held.length == 0) {
                return;
            }
            int first = held[random.nextInt(held.length)];
            int last = Math.min(SIZE - 1, first + random.nextInt(2) * random.nextInt(8));
            List<Byte> types = random.ints(random.nextBoolean() ? 1 : last - first + 1, 0, 5)
                    .mapToObj(type -> (byte) type)
                    .toList();
            var batch = List.of(new Acknowledgement(first, last, types));
            if (!entries.subList(first, last + 1).stream().allMatch(each -> member.equals(each.holder))) {
                assertThatThrownBy(() -> records.acknowledge(member, batch, rules, nowMs))
                        .isInstanceOf(ApiException.class);
                return;
            }
            records.acknowledge(member, batch, rules, nowMs);
            for (int offset = first; offset <= last; offset++) {
                Entry entry = entries.get(offset);
                switch (types.get(types.size() == 1 ? 0 : offset - first)) {
                    case RENEW -> entry.expiresAtMs = nowMs + 100;
                    case RELEASE -> fail(entry);
                    case ACCEPT -> end(entry, ACKNOWLEDGED);
                    case REJECT -> end(entry, givenUp());
                    default -> end(entry, ARCHIVED);
                }
            }
        }

        private void writeDeadLetters() {
            for (InFlightRecords.GivenUp range : records.givenUp(3)) {
                records.onDeadLettered(range, 1);
                for (Entry entry : entries.subList((int) range.firstOffset(), (int) range.lastOffset() + 1)) {
                    assertThat(entry.state).isEqualTo(ARCHIVING);
                    entry.state = ARCHIVED;
                }
            }
        }

        /** The new leader knows all but the deliveries that members hold. */
        private void changeLeader() {
            List<StateBatch> kept = new ArrayList<>();
            for (int offset = start(); offset < SIZE; offset++) {
                Entry entry = entries.get(offset);
                entry.count -= entry.holder == null ? 0 : 1;
                entry.holder = null;
                if (entry.storedCount > 0 || entry.storedState != AVAILABLE) {
                    kept.add(new StateBatch(offset, offset, entry.storedState, entry.storedCount));
                }
            }
            records = stored(start(), InFlightRecords.NONE, kept.toArray(StateBatch[]::new));
        }

        private void compare() {
            ShareUpdate update = records.takeUpdate(0);
            assertThat(update.startOffset()).isEqualTo(start());
            for (StateBatch batch : update.batches()) {
                for (Entry entry : entries.subList((int) batch.firstOffset(), (int) batch.lastOffset() + 1)) {
                    entry.storedState = batch.state();
                    entry.storedCount = batch.deliveryCount();
                }
            }
            long[] counts = new long[4];
            for (Entry entry : entries.subList(start(), SIZE)) {
                int held = entry.holder == null ? 0 : 1;
                counts[0] += held;
                counts[1] += entry.state == ARCHIVING ? 1 : 0;
                counts[2] += Math.min(1, entry.count);
                counts[3] += entry.storedState == entry.state && entry.storedCount == entry.count - held ? 0 : 1;
            }
            assertThat(counts)
                    .containsExactly(records.heldCount(), records.archivingCount(), records.deliveredCount(), 0);
        }

        private int start() {
            int start = 0;
            while (start < SIZE && entries.get(start).state.isFinal()) {
                start++;
            }
            return start;
        }

        private void archive(int first, int last) {
            entries.subList(first, last + 1).stream().filter(Entry::isAvailable).forEach(each -> each.state = ARCHIVED);
        }

        private void fail(Entry entry) {
            end(entry, entry.count < rules.deliveryCountLimit() ? AVAILABLE : givenUp());
        }

        private DeliveryState givenUp() {
            return rules.hasDeadLetterTopic() ? ARCHIVING : ARCHIVED;
        }

        private static void end(Entry entry, DeliveryState state) {
            entry.holder = null;
            entry.state = state;
        }
    }
}
