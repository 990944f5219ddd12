package dev.klamm.group.consumer;

import dev.klamm.coordinator.CoordinatorRecord;
import dev.klamm.coordinator.Now;
import dev.klamm.loop.FaultLog;
import io.vertx.core.json.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes a group's changes to the log, and holds each response until the state that it reports is committed. One write
 * is in flight at a time, with every change since the previous one. If it fails, the group reverts to its last good
 * state, which is the only one that members have seen.
 */
final class ConsumerStore {
    private static final Logger LOG = LoggerFactory.getLogger(ConsumerStore.class);
    private static final FaultLog FAULTS = new FaultLog(LOG);

    private final ConsumerGroup group;
    private ConsumerState rollbackState;

    /** Null until the group's first write has committed. */
    private @Nullable ConsumerState stateInLog;

    private boolean changed;
    private boolean writing;
    private List<Consumer<Errors>> awaitingThisWrite = new ArrayList<>();
    private List<Consumer<Errors>> awaitingNextWrite = new ArrayList<>();

    ConsumerStore(ConsumerGroup group, ConsumerState initial, boolean isLogged) {
        this.group = group;
        this.rollbackState = initial;
        this.stateInLog = isLogged ? initial : null;
    }

    void onChanged() {
        changed = true;
    }

    boolean isWriting() {
        return writing;
    }

    List<CoordinatorRecord> tombstones() {
        return stateInLog == null ? List.of() : ConsumerRecords.between(group.id(), stateInLog, null);
    }

    void save(Consumer<Errors> reply) {
        if (changed) {
            awaitingNextWrite.add(reply);
            writeIfDue();
        } else if (writing) {
            awaitingThisWrite.add(reply);
        } else {
            reply.accept(Errors.NONE);
        }
    }

    private void writeIfDue() {
        if (writing || !changed) {
            return;
        }
        ConsumerState state = group.snapshot();
        List<CoordinatorRecord> records = ConsumerRecords.between(group.id(), stateInLog, state);
        changed = false;
        awaitingThisWrite = awaitingNextWrite;
        awaitingNextWrite = new ArrayList<>();
        if (records.isEmpty()) {
            replyToAll(Errors.NONE);
        } else {
            writing = true;
            group.context().write().accept(records, (error, now) -> onWritten(state, error, now));
        }
    }

    private void onWritten(ConsumerState state, Errors error, Now now) {
        writing = false;
        if (error == Errors.NONE) {
            stateInLog = state;
            rollbackState = state;
        } else {
            group.restore(rollbackState, now);
            changed = false;
            awaitingThisWrite.addAll(awaitingNextWrite);
            awaitingNextWrite.clear();
        }
        replyToAll(logAndMapError(error));
        writeIfDue();
    }

    private void replyToAll(Errors error) {
        List<Consumer<Errors>> replies = awaitingThisWrite;
        awaitingThisWrite = new ArrayList<>();
        replies.forEach(reply -> reply.accept(error));
    }

    /** Maps REQUEST_TIMED_OUT to a retriable error, since a consumer treats it as fatal in a heartbeat response. */
    private Errors logAndMapError(Errors error) {
        if (error == Errors.NONE) {
            FAULTS.ended(group.id(), "Group {} is stored again.", Json.encode(group.id()));
        }
        if (error == Errors.MESSAGE_TOO_LARGE) {
            FAULTS.error(
                    group.id(),
                    "Group {} is too large to store. Raise max.message.bytes of __consumer_offsets.",
                    Json.encode(group.id()));
            return Errors.UNKNOWN_SERVER_ERROR;
        }
        return error == Errors.REQUEST_TIMED_OUT ? Errors.COORDINATOR_NOT_AVAILABLE : error;
    }
}
