package dev.klamm.network;

import static dev.klamm.protocol.FrameReader.BULK_BUFFER_BYTES;
import static dev.klamm.protocol.FrameReader.SMALL_BUFFER_BYTES;

import dev.klamm.network.limit.HugeRequestMemory;
import dev.klamm.network.limit.RequestMemory;
import dev.klamm.protocol.FrameReader;
import dev.klamm.protocol.FramedSocket;
import java.nio.ByteBuffer;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Decides when one connection reads from its socket, and into how much memory. */
final class ReadController {
    /**
     * Enough for the largest request of a producer with default settings to be read without a second copy. A larger
     * buffer needs a reservation in {@link HugeRequestMemory}.
     */
    private static final int MAX_ORDINARY_BUFFER_BYTES = 2 * 1024 * 1024;
    /** A client makes progress by filling 1/64 of its buffer, so one that trickles bytes counts as stalled. */
    private static final int PROGRESS_DIVISOR = 64;

    private final FramedSocket socket;
    private final RequestMemory memory;
    private final RequestMemory.Account account;
    private final HugeRequestMemory hugeRequestMemory;
    private final FrameReader frames;
    private final BooleanSupplier mayBeBroker;
    private final BooleanSupplier nextRequestBlocked;
    private HugeRequestMemory.@Nullable Reservation reservation;
    /** The request that the reservation is for has started, and may still hold its buffer. */
    private boolean reservationUsed;

    private long hugeBufferBytes;
    private boolean fromBroker;
    private boolean ended;
    private long lastProgressNanos = System.nanoTime();
    private long bytesSinceProgress;

    /** {@code nextRequestBlocked}: whether it waits for a throttle, unread responses or a non-pipelined request. */
    ReadController(
            FramedSocket socket,
            RequestMemory memory,
            HugeRequestMemory hugeRequestMemory,
            BooleanSupplier mayBeBroker,
            BooleanSupplier nextRequestBlocked) {
        this.socket = socket;
        this.memory = memory;
        this.nextRequestBlocked = nextRequestBlocked;
        this.hugeRequestMemory = hugeRequestMemory;
        this.mayBeBroker = mayBeBroker;
        account = memory.new Account(this::onMemoryAvailable);
        frames = new FrameReader(MAX_ORDINARY_BUFFER_BYTES, this::onBufferBytesChanged);
    }

    FrameReader frames() {
        return frames;
    }

    /**
     * Called as a request starts, which uses up any reservation. A follower's fetch also exempts its connection from
     * the memory limits, since only replication frees the memory that producers hold.
     */
    void onRequestStarted(Object request) {
        reservationUsed = reservation != null;
        if (!fromBroker && InterBrokerRequests.isReplication(request)) {
            fromBroker = mayBeBroker.getAsBoolean();
        }
    }

    void noteBytes(int count, long nowNanos) {
        bytesSinceProgress += count;
        if (bytesSinceProgress >= frames.capacityBytes() / PROGRESS_DIVISOR) {
            noteProgress(nowNanos);
        }
    }

    void noteProgress(long nowNanos) {
        lastProgressNanos = nowNanos;
        bytesSinceProgress = 0;
    }

    /**
     * Pauses or resumes reading. Reading continues behind a waiting request while the buffer has room, because only a
     * read detects that a client has disconnected.
     */
    void updateReading() {
        if (ended) {
            frames.clear();
            releaseReservationIfSpent();
        } else {
            frames.trim();
            releaseReservationIfSpent();
            socket.setReading(frames.hasRoom() || (!frames.hasFrame() && tryGrowBuffer()));
        }
    }

    /** From now on, whatever arrives is dropped. */
    void end() {
        ended = true;
        updateReading();
        socket.setReading(true);
    }

    /** The memory that counts towards {@code StalledMemory}, given the size of the unsent responses. */
    long stalledBytes(long unsentBytes) {
        if (fromBroker) {
            return 0;
        }
        int capacityBytes = frames.capacityBytes();
        boolean small = capacityBytes > 0 && capacityBytes < BULK_BUFFER_BYTES;
        return unsentBytes + (small && memory.isScarce() ? capacityBytes : 0);
    }

    /** Whether others wait for this connection's memory, while it could have made progress and has not. */
    boolean blocksOthers(long sinceNanos) {
        if (lastProgressNanos - sinceNanos >= 0 || account.isWaiting()) {
            return false;
        }
        if (reservation != null && reservation.isGranted() && !reservationUsed) {
            return hugeRequestMemory.waitingCount() > 0 || (hugeBufferBytes == 0 && memory.waitingCount() > 0);
        }
        return memory.waitingCount() > 0 && frames.capacityBytes() > SMALL_BUFFER_BYTES;
    }

    private void onBufferBytesChanged(int changeBytes) {
        if (Math.abs(changeBytes) > MAX_ORDINARY_BUFFER_BYTES) {
            hugeBufferBytes += changeBytes;
            if (hugeBufferBytes == 0) {
                socket.later(this::updateReading);
            }
        } else {
            account.accept(changeBytes);
        }
    }

    private void onMemoryAvailable() {
        noteProgress(System.nanoTime());
        updateReading();
    }

    private boolean tryGrowBuffer() {
        int claimedBytes = frames.hasLength() ? frames.claimedBytes() : 0;
        boolean large = claimedBytes > SMALL_BUFFER_BYTES - Integer.BYTES;
        boolean exempt = fromBroker || (large && isControlRequest(frames.peek()) && mayBeBroker.getAsBoolean());
        if (!exempt && !requestMemory(claimedBytes, large)) {
            return false;
        }
        if (frames.capacityBytes() > 0) {
            frames.grow(memory.isScarce() ? SMALL_BUFFER_BYTES : BULK_BUFFER_BYTES);
        }
        return true;
    }

    private boolean requestMemory(int claimedBytes, boolean large) {
        if (frames.capacityBytes() > 0 && nextRequestBlocked.getAsBoolean()) {
            return false;
        }
        if (claimedBytes <= MAX_ORDINARY_BUFFER_BYTES - Integer.BYTES) {
            return account.admit(
                    frames.capacityBytes() > MAX_ORDINARY_BUFFER_BYTES ? 0 : frames.capacityBytes(), large);
        }
        if (reservation == null) {
            reservation = hugeRequestMemory.reserve(claimedBytes, () -> socket.later(this::onMemoryAvailable));
        }
        return reservation.isGranted() && !reservationUsed;
    }

    /**
     * Waits until started requests have freed their huge buffers, but not for the reader's current one: TLS can leave
     * the next frame's beginning in it, and only further reading frees it.
     */
    private void releaseReservationIfSpent() {
        if (reservation != null && (reservationUsed || ended) && hugeBufferBytes <= frames.capacityBytes()) {
            reservation.release();
            reservation = null;
            reservationUsed = false;
        }
    }

    private static boolean isControlRequest(ByteBuffer beginning) {
        return beginning.remaining() >= Short.BYTES && InterBrokerRequests.isControl(RequestDecoder.key(beginning));
    }
}
