package dev.klamm.partition;

import static dev.klamm.partition.ManualBroker.runAll;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.config.BrokerConfig;
import dev.klamm.metadata.Features;
import dev.klamm.protocol.LeaderAndIsr;
import io.vertx.core.Future;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The test runs the disk's tasks itself, so it sees what is acknowledged before each fsync and after it. */
class UnreplicatedFlushTest extends ThreeReplicas {
    @BeforeEach
    void openTheSegment() {
        one.append("first");
        two.copyFrom(one);
        three.copyFrom(one);
    }

    @Test
    void writesThatArriveDuringOneFlushAreAppendedAndShareTheNext() {
        leadAloneInAFinalizedCluster();
        var first = appendWithoutDisk(batchOf("a"), true);
        var second = appendWithoutDisk(batchOf("b"), true);
        var third = appendWithoutDisk(batchOf("c"), true);

        assertThat(one.replica.log().endOffset()).isEqualTo(4);
        assertThat(List.of(first, second, third)).noneMatch(Future::isComplete);
        assertThat(diskTasks).hasSize(1);
        diskTasks.remove().run();

        assertThat(List.of(first, second, third)).allMatch(Future::succeeded);
        assertThat(one.replica.log().flushedOffset()).isEqualTo(4);
        assertThat(diskTasks).isEmpty();
    }

    @Test
    void consumersSeeAWriteWithAcksAllOnlyOnceItIsFlushed() {
        leadAloneInAFinalizedCluster();
        appendWithoutDisk(batchOf("a"), true);

        assertThat(one.latest()).isEqualTo(1);
        settle();
        assertThat(one.visible()).containsExactly("first", "a");
    }

    @Test
    void acksOneIsAcknowledgedAndVisibleWithNoFlush() {
        leadAloneInAFinalizedCluster();

        assertThat(appendWithoutDisk(batchOf("a"), false).succeeded()).isTrue();
        assertThat(one.latest()).isEqualTo(2);
        assertThat(diskTasks).isEmpty();
    }

    @Test
    void aWriteThatFollowersHoldNeedsNoFlush() {
        features.onFinalized();
        var write = one.append("a");
        two.copyFrom(one);
        three.copyFrom(one);

        assertThat(write.succeeded()).isTrue();
        assertThat(one.replica.log().flushedOffset()).isZero();
    }

    @Test
    void aWriteThatWasWaitingWhenTheIsrShrankWaitsForTheFlush() {
        features.onFinalized();
        var write = one.append("a");
        shrinkIsrToTheLeader(0);

        assertThat(write.isComplete()).isFalse();
        assertThat(one.latest()).isEqualTo(1);
        settle();
        assertThat(write.succeeded()).isTrue();
        assertThat(one.replica.log().flushedOffset()).isEqualTo(2);
    }

    @Test
    void theRetryOfABatchBelowTheHighWatermarkWaitsForTheFlush() {
        features.onFinalized();
        one.append(idempotentBatch(), true);
        two.copyFrom(one);
        three.copyFrom(one);
        shrinkIsrToTheLeader(1);
        var retry = appendWithoutDisk(idempotentBatch(), true);

        assertThat(one.replica.log().highWatermark()).isEqualTo(2);
        assertThat(retry.isComplete()).isFalse();
        settle();
        assertThat(retry.result().baseOffset()).isEqualTo(1);
        assertThat(one.replica.log().flushedOffset()).isEqualTo(2);
    }

    @Test
    void anAdoptedClusterFlushesFromTheMomentItIsFinalized() {
        shrinkIsrToTheLeader(1);
        assertThat(one.append("a").succeeded()).isTrue();
        assertThat(one.replica.log().flushedOffset()).isZero();

        features.onFinalized();
        assertThat(one.append("b").succeeded()).isTrue();
        assertThat(one.replica.log().flushedOffset()).isEqualTo(3);
    }

    @Test
    void theOperatorsSettingWinsOverEitherDefault() {
        features.onFinalized();

        assertThat(flushesWith("false", features)).isFalse();
        assertThat(flushesWith("true", new Features())).isTrue();
    }

    private static boolean flushesWith(String setting, Features cluster) {
        var config = BrokerConfig.of(Map.of("log.flush.unreplicated.writes", setting));
        return ReplicaSettings.of(config, cluster).flushesUnreplicated().getAsBoolean();
    }

    private void leadAloneInAFinalizedCluster() {
        features.onFinalized();
        shrinkIsrToTheLeader(1);
        settle();
    }

    private void shrinkIsrToTheLeader(int leaderEpoch) {
        nowMs += TIMEOUT_MS / 2;
        one.replica.becomeLeaderOrFollower(new LeaderAndIsr.Partition(
                0, 1, 1, leaderEpoch, List.of(1), 1, ALL, List.of(), List.of(), false, (byte) 0, 0, 0));
        runAll(tasks);
    }

    private Future<AppendRequest.Result> appendWithoutDisk(MemoryRecords batch, boolean awaitCommit) {
        Future<AppendRequest.Result> result = one.enqueue(batch, awaitCommit);
        runAll(tasks);
        return result;
    }

    private static MemoryRecords idempotentBatch() {
        return MemoryRecords.withIdempotentRecords(
                Compression.NONE, 7, (short) 0, 0, new SimpleRecord(1, "a".getBytes(UTF_8)));
    }
}
