package dev.klamm.partition;

import static dev.klamm.partition.ManualBroker.runAll;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.klamm.config.TopicConfig;
import dev.klamm.log.files.EpochEnd;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.errors.FencedLeaderEpochException;
import org.apache.kafka.common.errors.NotLeaderOrFollowerException;
import org.apache.kafka.common.errors.OffsetNotAvailableException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.UnknownLeaderEpochException;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.junit.jupiter.api.Test;

class ReplicaTest extends ThreeReplicas {
    @Test
    void consumersSeeOnlyWhatTheWholeIsrHas() {
        List.of("0", "1", "2", "3").forEach(one::append);
        three.copyFrom(one);
        Future<AppendRequest.Result> last = one.append("4");
        two.copyFrom(one);
        one.serve(three.nextRead());

        assertThat(one.visible()).containsExactly("0", "1", "2", "3");
        assertThat(last.isComplete()).isFalse();
        three.copyFrom(one);
        assertThat(last.result().baseOffset()).isEqualTo(4);
    }

    @Test
    void followerKeepsCommittedRecordsAboveItsOwnHighWatermark() {
        Future<AppendRequest.Result> write = one.append("committed");
        two.fetchOnceFrom(one);
        three.copyFrom(one);
        one.serve(two.nextRead());
        assertThat(write.succeeded()).isTrue();
        assertThat(two.replica.log().highWatermark()).isZero();

        elect(three, 1);
        elect(two, 2);
        one.copyFrom(two);
        three.copyFrom(two);
        assertThat(two.visible()).containsExactly("committed");
    }

    @Test
    void followerTruncatesEpochByEpochUntilTheLogsAgree() {
        one.append("a0");
        two.copyFrom(one);
        one.append("only one, epoch 0");
        elect(two, 1);
        two.append("b1");
        elect(one, 2);
        one.append("only one, epoch 2");
        elect(two, 3);
        two.append("b3");

        one.copyFrom(two);
        three.copyFrom(two);
        one.copyFrom(two);
        assertThat(one.visible()).containsExactly("a0", "b1", "b3");
    }

    @Test
    void waitingProduceFailsBeforeItsOffsetIsGivenToAnotherRecord() {
        Future<AppendRequest.Result> lost = one.append("lost");
        elect(two, 1);
        assertThat(lost.cause()).isInstanceOf(NotLeaderOrFollowerException.class);
    }

    @Test
    void waitingProduceOutlivesANewEpochOfTheSameLeader() {
        Future<AppendRequest.Result> write = one.append("kept");
        elect(one, 1);
        two.copyFrom(one);
        three.copyFrom(one);
        assertThat(write.succeeded()).isTrue();
    }

    @Test
    void retryWaitsForTheOriginalsCommit() {
        var record = new SimpleRecord(1, new byte[1]);
        one.append(MemoryRecords.withIdempotentRecords(Compression.NONE, 9, (short) 0, 0, record), true);
        var retry = one.append(MemoryRecords.withIdempotentRecords(Compression.NONE, 9, (short) 0, 0, record), true);
        assertThat(retry.isComplete()).isFalse();

        two.copyFrom(one);
        three.copyFrom(one);
        assertThat(retry.result().baseOffset()).isZero();
        assertThat(one.replica.log().endOffset()).isEqualTo(1);
    }

    @Test
    void waitingProduceTimesOut() {
        Future<AppendRequest.Result> write = one.append("slow");
        nowMs += TIMEOUT_MS - 1;
        one.replica.hwUpdater().onTick();
        assertThat(write.isComplete()).isFalse();

        nowMs++;
        one.replica.hwUpdater().onTick();
        assertThat(write.cause()).isInstanceOf(TimeoutException.class);
    }

    @Test
    void newLeaderShowsNoLowerEndThanTheOldOne() {
        one.append("a");
        two.fetchOnceFrom(one);
        three.copyFrom(one);
        one.serve(two.nextRead());
        assertThat(one.latest()).isEqualTo(1);

        elect(two, 1);
        assertThatThrownBy(two::latest).isInstanceOf(OffsetNotAvailableException.class);
        one.copyFrom(two);
        three.copyFrom(two);
        assertThat(two.latest()).isEqualTo(1);
    }

    @Test
    void requestsForAnotherEpochAreRefused() {
        ReadRequest stale = two.nextRead();
        one.append("a");
        elect(one, 2);

        assertThat(one.serve(stale).error()).isEqualTo(Errors.FENCED_LEADER_EPOCH);
        assertThatThrownBy(() -> OffsetLookups.byTime(one.replica, -1, 1, OffsetLookups.LATEST, false))
                .isInstanceOf(FencedLeaderEpochException.class);
        assertThatThrownBy(() -> OffsetLookups.byEpoch(one.replica, -1, 3, 0))
                .isInstanceOf(UnknownLeaderEpochException.class);
        assertThat(OffsetLookups.byEpoch(one.replica, -1, 2, 1)).isEqualTo(new EpochEnd(0, 1));

        Future<LogPosition> late = two.replica.onFetched(0, 0, new FetchOutcome.Diverged(new EpochEnd(0, 0)));
        Future<Errors> oldRole = two.replica.becomeLeaderOrFollower(state(2, 1));
        settle();
        assertThat(late.cause()).isInstanceOf(FencedLeaderEpochException.class);
        assertThat(oldRole.result()).isEqualTo(Errors.STALE_CONTROLLER_EPOCH);
    }

    @Test
    void aResponseForAStaleFetchOffsetOnlyCorrectsTheFetchersPosition() {
        one.append("a");
        ReadRequest.Result first = one.serve(two.nextRead());
        var response = records(bytesOf(first), 0, 0);
        two.replica.onFetched(0, 0, response);

        Future<LogPosition> repeated = two.replica.onFetched(0, 0, response);
        settle();
        assertThat(repeated.result()).isEqualTo(new LogPosition(0, 1, 0));
    }

    @Test
    void followerBehindTheLeadersStartBeginsThere() {
        two.replica.onFetched(0, 0, new FetchOutcome.OutOfRange(40, 50));
        settle();
        assertThat(LogPosition.of(two.replica.log())).isEqualTo(new LogPosition(40, 40, EpochEnd.NO_EPOCH));
    }

    @Test
    void withFlushMessagesOneNoResponsePrecedesTheFlushAndWritesShareIt() {
        one.append("opens the files");
        one.replica.reconfigure(TopicConfig.of(one.config, Map.of("flush.messages", "1")));
        List<Future<AppendRequest.Result>> writes = new ArrayList<>();
        for (int i = 0; i < 5; i++) {
            writes.add(one.enqueue(batchOf("x"), false));
        }
        runAll(tasks);
        assertThat(writes).noneMatch(Future::isComplete);
        assertThat(diskTasks).hasSize(1);

        settle();
        assertThat(writes).allMatch(Future::succeeded);
        assertThat(one.replica.log().flushedOffset()).isEqualTo(6);
    }
}
