package dev.klamm.peer;

import dev.klamm.protocol.FrameReader;
import dev.klamm.protocol.FramedSocket;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One connection of a peer, from the attempt to open it until its first failure, with the calls that wait on it. */
final class Link implements FramedSocket.Listener {
    /** Far above any fetch, and below the number that the opening of a TLS alert or an HTTP response reads as. */
    private static final int MAX_RESPONSE_BYTES = 320 * 1024 * 1024;

    private final String address;
    private final Runnable onLost;
    private final FrameReader frames = new FrameReader(MAX_RESPONSE_BYTES, changeBytes -> {});
    private final ArrayDeque<Call<?>> calls = new ArrayDeque<>();
    private final List<ByteBuf> unsent = new ArrayList<>();
    private @Nullable FramedSocket socket;
    private boolean failed;

    /** @param onLost called if the other side ends the connection, after the calls have failed */
    Link(String address, Runnable onLost) {
        this.address = address;
        this.onLost = onLost;
    }

    boolean hasFailed() {
        return failed;
    }

    Iterable<Call<?>> calls() {
        return calls;
    }

    void send(Call<?> call, ByteBuf frame) {
        calls.add(call);
        unsent.add(frame);
        writeUnsent();
    }

    void onConnected(FramedSocket connected) {
        if (failed) {
            connected.close();
            return;
        }
        socket = connected;
        connected.start(frames, this);
        writeUnsent();
    }

    /** Closes the connection and fails every call. Their callers may send again at once, which opens another link. */
    void fail(Throwable cause) {
        if (failed) {
            return;
        }
        failed = true;
        unsent.forEach(ByteBuf::release);
        unsent.clear();
        if (socket != null) {
            socket.close();
        }
        while (!calls.isEmpty()) {
            calls.remove().answer().fail(cause);
        }
    }

    @Override
    public void onBytes(int count) {
        try {
            while (!failed && frames.hasLength()) {
                int claimedBytes = frames.claimedBytes();
                if (calls.isEmpty() || claimedBytes < Integer.BYTES || claimedBytes > MAX_RESPONSE_BYTES) {
                    throw new IOException(address + " does not answer as a plaintext broker would");
                }
                if (!frames.hasFrame()) {
                    break;
                }
                answer(calls.element());
            }
        } catch (IOException e) {
            fail(e);
        }
        frames.trim();
    }

    @Override
    public void onClosed(@Nullable Throwable cause) {
        frames.clear();
        if (!failed) {
            fail(new IOException(address + " closed the connection", cause));
            onLost.run();
        }
    }

    private <R> void answer(Call<R> call) throws IOException {
        R response;
        try {
            response = call.decode(frames.peek());
        } catch (RuntimeException e) {
            throw new IOException(address + " sent a malformed answer to " + call.api(), e);
        }
        Runnable release = frames.hold();
        frames.skipFrame();
        calls.remove();
        call.answer().complete(new Peer.Held<>(response, () -> onLoop(release)));
    }

    /** Whoever appends the records may be done with them on another thread. */
    private void onLoop(Runnable task) {
        if (socket == null || socket.inEventLoop()) {
            task.run();
        } else {
            socket.later(task);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A write that fails closes the socket, which fails the calls.
    private void writeUnsent() {
        if (socket != null) {
            for (ByteBuf frame : unsent) {
                socket.write(frame);
            }
            unsent.clear();
            socket.flush();
        }
    }
}
