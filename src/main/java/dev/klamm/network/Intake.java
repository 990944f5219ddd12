package dev.klamm.network;

import static dev.klamm.protocol.FrameReader.BULK_BUFFER_BYTES;
import static dev.klamm.protocol.FrameReader.SMALL_BUFFER_BYTES;

import dev.klamm.protocol.Apis;
import dev.klamm.protocol.FrameReader;
import dev.klamm.protocol.FramedSocket;
import java.nio.ByteBuffer;
import org.apache.kafka.common.message.FetchRequestData;

/** Decides when one connection reads from its socket, and into how much memory. */
final class Intake {
    /** Enough for the largest request of a producer with default settings to be read without a second move. */
    private static final int TRUSTED_BYTES = 2 * 1024 * 1024;

    private final FramedSocket socket;
    private final RequestMemory memory;
    private final RequestMemory.Account account;
    private final FrameReader frames;
    private final boolean onInterBrokerListener;
    private boolean fromBroker;
    private boolean ended;
    private long lastInLineNanos = System.nanoTime();

    Intake(FramedSocket socket, RequestMemory memory, boolean onInterBrokerListener) {
        this.socket = socket;
        this.memory = memory;
        this.onInterBrokerListener = onInterBrokerListener;
        account = memory.new Account(this::askAgain);
        frames = new FrameReader(TRUSTED_BYTES, account);
    }

    FrameReader frames() {
        return frames;
    }

    /** Replication frees what producers wait for, so a follower's connection is never held back. */
    void noteRequest(Object request) {
        if (request instanceof FetchRequestData fetch
                && Math.max(fetch.replicaId(), fetch.replicaState().replicaId()) >= 0) {
            fromBroker = onInterBrokerListener;
        }
    }

    /**
     * Pauses or resumes reading. It goes on behind a request that waits, as far as the buffer has room, because only a
     * read shows that a client has gone.
     */
    void regulate() {
        if (ended) {
            frames.clear();
        } else {
            frames.trim();
            socket.setReading(frames.hasRoom() || (!frames.hasFrame() && obtainRoom()));
        }
    }

    /** From now on, whatever arrives is dropped. */
    void end() {
        ended = true;
        frames.clear();
        socket.setReading(true);
    }

    /** Whether others wait for memory while this connection has a large buffer, and has been free to fill it all along. */
    boolean isInTheWay(long sinceNanos) {
        return memory.waitingCount() > 0
                && frames.capacityBytes() > SMALL_BUFFER_BYTES
                && !account.isWaiting()
                && lastInLineNanos - sinceNanos < 0;
    }

    private void askAgain() {
        lastInLineNanos = System.nanoTime();
        regulate();
    }

    private boolean obtainRoom() {
        boolean large = frames.hasLength() && frames.claimedBytes() > SMALL_BUFFER_BYTES - Integer.BYTES;
        boolean exempt = fromBroker || (large && onInterBrokerListener && isControlRequest(frames.peek()));
        if (!exempt && !account.admit(frames.capacityBytes(), large)) {
            return false;
        }
        if (frames.capacityBytes() > 0) {
            frames.grow(memory.isScarce() ? SMALL_BUFFER_BYTES : BULK_BUFFER_BYTES);
        }
        return true;
    }

    private static boolean isControlRequest(ByteBuffer beginning) {
        if (beginning.remaining() < Short.BYTES) {
            return false;
        }
        short key = RequestDecoder.key(beginning);
        return key == Apis.LEADER_AND_ISR.key()
                || key == Apis.UPDATE_METADATA.key()
                || key == Apis.STOP_REPLICA.key()
                || key == Apis.ALTER_PARTITION.key();
    }
}
