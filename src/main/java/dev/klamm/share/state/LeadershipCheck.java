package dev.klamm.share.state;

import dev.klamm.coordinator.CoordinatorWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;

/**
 * Holds back the answers that store nothing, until a write that began after them is committed. A replaced coordinator can
 * commit nothing, so this shows that the state from which they were taken was the latest. Answers share those writes.
 */
final class LeadershipCheck {
    /** No call can have this key, so its tombstone changes nothing, and compaction removes it. */
    private static final ShareKey UNUSED_KEY = new ShareKey("", Uuid.ZERO_UUID, -1);

    private final CoordinatorWriter writer;
    private List<Consumer<Errors>> waiting = new ArrayList<>();
    private boolean writing;

    LeadershipCheck(CoordinatorWriter writer) {
        this.writer = writer;
    }

    void confirm(StateOutcome outcome, Consumer<StateOutcome> reply) {
        waiting.add(error -> reply.accept(error == Errors.NONE ? outcome : StateOutcome.refusal(error)));
        writeIfIdle();
    }

    private void writeIfIdle() {
        if (writing || waiting.isEmpty()) {
            return;
        }
        writing = true;
        List<Consumer<Errors>> covered = waiting;
        waiting = new ArrayList<>();
        writer.write(List.of(ShareStateRecords.record(UNUSED_KEY, null, 0)), (error, now) -> {
            writing = false;
            covered.forEach(answer -> answer.accept(error));
            writeIfIdle();
        });
    }
}
