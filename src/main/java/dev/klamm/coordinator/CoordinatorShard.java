package dev.klamm.coordinator;

import java.nio.ByteBuffer;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * The state that one partition of an internal topic holds. It is replayed on a worker, and from {@link #onLoaded} on it
 * belongs to the coordinator's event loop. Each load makes a new one.
 */
public interface CoordinatorShard {
    long NO_TRANSACTION = -1;

    /**
     * Applies one record, whose buffers are valid during the call only. Throws if it cannot be read.
     *
     * @param timestampMs the coordinator's clock when it wrote the record, or -1
     * @param producerId whose transaction the record is part of, or {@link #NO_TRANSACTION}
     */
    void replay(long timestampMs, long producerId, ByteBuffer key, @Nullable ByteBuffer value, Header... headers);

    /** Also called after the load, for each new marker once it is committed, in order with the writer's completions. */
    void replayEndOfTransaction(long producerId, boolean committed);

    /** Called just before {@link #onLoaded}, and again whenever the leader epoch changes without a reload. */
    default void onEpoch(int leaderEpoch) {}

    void onLoaded(Now now);

    /** Must fail all waiting requests. No request follows, and no timer fires. */
    void onUnloaded();
}
