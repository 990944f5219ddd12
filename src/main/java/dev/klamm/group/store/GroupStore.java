package dev.klamm.group.store;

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
public final class GroupStore<S> {
    /** A group whose whole state can be copied as an immutable {@code S}. */
    public interface Stored<S> {
        String id();

        S snapshot();

        /** Replaces the group's state, and gives each member a full session timeout. */
        void restore(S state, Now now);

        /** The records that turn one state into the other. Null stands for no group. */
        List<CoordinatorRecord> recordsBetween(@Nullable S before, @Nullable S after);
    }

    private static final Logger LOG = LoggerFactory.getLogger(GroupStore.class);
    private static final FaultLog FAULTS = new FaultLog(LOG);

    private final Stored<S> group;
    private final GroupWriter writer;
    private S rollbackState;

    /** Null until the group's first write has committed. */
    private @Nullable S stateInLog;

    private boolean changed;
    private boolean writing;
    private List<Consumer<Errors>> awaitingThisWrite = new ArrayList<>();
    private List<Consumer<Errors>> awaitingNextWrite = new ArrayList<>();

    /** {@code isLogged} says whether the log holds the initial state already. */
    public GroupStore(Stored<S> group, GroupWriter writer, S initial, boolean isLogged) {
        this.group = group;
        this.writer = writer;
        this.rollbackState = initial;
        this.stateInLog = isLogged ? initial : null;
    }

    public void onChanged() {
        changed = true;
    }

    public boolean isWriting() {
        return writing;
    }

    public List<CoordinatorRecord> tombstones() {
        return stateInLog == null ? List.of() : group.recordsBetween(stateInLog, null);
    }

    public void save(Consumer<Errors> reply) {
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
        S state = group.snapshot();
        List<CoordinatorRecord> records = group.recordsBetween(stateInLog, state);
        changed = false;
        awaitingThisWrite = awaitingNextWrite;
        awaitingNextWrite = new ArrayList<>();
        if (records.isEmpty()) {
            replyToAll(Errors.NONE);
        } else {
            writing = true;
            writer.write(records, (error, now) -> onWritten(state, error, now));
        }
    }

    private void onWritten(S state, Errors error, Now now) {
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
