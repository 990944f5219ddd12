package dev.klamm.network;

import dev.klamm.protocol.FramedSocket;
import io.netty.channel.ChannelFuture;

/** One connection's outgoing responses. It counts the unsent bytes itself, as Netty does not count file regions. */
final class SendQueue {
    /** No request starts while this much is unsent. */
    private static final int MAX_UNSENT_BYTES = 1024 * 1024;

    private final FramedSocket socket;
    private final ListenerContext listener;
    private final Runnable onRoom;
    private final ResponseWriter responses = new ResponseWriter();
    private long unsentBytes;
    private long unsentMemoryBytes;
    private long sentBytes;

    /** {@code onRoom} is called whenever a flush that was counted as unsent has completed. */
    SendQueue(FramedSocket socket, ListenerContext listener, Runnable onRoom) {
        this.socket = socket;
        this.listener = listener;
        this.onRoom = onRoom;
    }

    /** Collects what the next flush sends. */
    ResponseWriter responses() {
        return responses;
    }

    boolean isFull() {
        return unsentBytes + responses.sizeBytes() >= MAX_UNSENT_BYTES;
    }

    /** Whether the kernel has all that was flushed. */
    boolean isDrained() {
        return unsentBytes == 0;
    }

    long unsentMemoryBytes() {
        return unsentMemoryBytes;
    }

    long sentBytes() {
        return sentBytes;
    }

    void flush() {
        long sizeBytes = responses.sizeBytes();
        if (sizeBytes == 0) {
            return;
        }
        sentBytes += sizeBytes;
        listener.onSent(sizeBytes);
        long memoryBytes = responses.memoryBytes();
        ChannelFuture sent = responses.flushTo(socket);
        if (!sent.isSuccess() || sizeBytes >= MAX_UNSENT_BYTES) {
            unsentBytes += sizeBytes;
            unsentMemoryBytes += memoryBytes;
            sent.addListener(done -> onSent(sizeBytes, memoryBytes, done.isSuccess()));
        }
    }

    private void onSent(long sizeBytes, long memoryBytes, boolean succeeded) {
        unsentBytes -= sizeBytes;
        unsentMemoryBytes -= memoryBytes;
        if (!succeeded) {
            socket.close();
        }
        onRoom.run();
    }
}
