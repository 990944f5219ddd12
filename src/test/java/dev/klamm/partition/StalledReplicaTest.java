package dev.klamm.partition;

import static dev.klamm.partition.ManualBroker.runAll;
import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.Future;
import java.nio.ByteBuffer;
import org.apache.kafka.common.errors.KafkaStorageException;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;

/** The disk's tasks are held back, the replica is told of the stall, and then the tasks run late. */
class StalledReplicaTest extends ThreeReplicas {
    @Test
    void writesThatWaitForTheDiskAreRefusedAndNotAppendedAfterTheStall() {
        Future<AppendRequest.Result> opensTheFile = one.enqueue(batchOf("a"), false);
        Future<AppendRequest.Result> queued = one.enqueue(batchOf("b"), false);
        runAll(tasks);
        assertThat(diskTasks).isNotEmpty();

        one.replica.setStalled(true);

        assertThat(opensTheFile.cause()).isInstanceOf(KafkaStorageException.class);
        assertThat(queued.cause()).isInstanceOf(KafkaStorageException.class);
        assertThat(one.enqueue(batchOf("c"), false).cause()).isInstanceOf(KafkaStorageException.class);
        one.replica.setStalled(false);
        assertThat(one.append(batchOf("d"), false).result().baseOffset()).isZero();
    }

    @Test
    void aFollowerDoesNotReadTheFetchersBufferAfterAStall() {
        one.append("a");
        ByteBuffer buffer = bytesOf(one.serve(two.nextRead()));
        Future<LogPosition> applied = two.replica.onFetched(0, 0, records(buffer, 0, 0));
        runAll(tasks);
        assertThat(diskTasks).isNotEmpty();

        two.replica.setStalled(true);
        assertThat(applied.cause()).isInstanceOf(KafkaStorageException.class);
        buffer.put(batchOf("x").buffer()).clear(); // The pool has reused it for another fetch response.
        two.replica.setStalled(false);
        settle();

        assertThat(two.replica.log().endOffset()).isZero();
        two.copyFrom(one);
        assertThat(two.replica.log().endOffset()).isOne();
    }

    @Test
    void aStalledTruncationIsNotOvertaken() {
        one.append("a");
        two.copyFrom(one);
        Future<LogPosition> truncated = two.replica.onFetched(0, 1, new FetchOutcome.OutOfRange(0, 0));
        runAll(tasks);
        two.replica.setStalled(true);
        assertThat(truncated.failed()).isTrue();
        two.replica.setStalled(false);

        Future<Errors> leads = two.replica.becomeLeaderOrFollower(state(2, 1));
        runAll(tasks);

        assertThat(leads.isComplete()).isFalse();
        settle();
        assertThat(two.append(batchOf("b"), false).result().baseOffset()).isZero();
    }
}
