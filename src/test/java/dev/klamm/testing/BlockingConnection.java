package dev.klamm.testing;

import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;

/**
 * Sends bytes to a broker and receives length-prefixed frames, for one thread at a time. The benchmark measures through
 * it, so a frame is read into one reused buffer and is not copied.
 */
public final class BlockingConnection implements AutoCloseable {
    public static final int DEFAULT_TIMEOUT_MS = 40_000;

    private final SocketChannel channel;
    private final Selector selector;
    private final SelectionKey key;
    private final int timeoutMs;

    /** Filled up to its position. The first {@link #consumedBytes} have been handed out. */
    private ByteBuffer received = ByteBuffer.allocateDirect(4096);

    private int consumedBytes;

    public BlockingConnection(int port) throws IOException {
        this(open(port), DEFAULT_TIMEOUT_MS);
    }

    /** Any wait for the broker that lasts longer than the timeout ends in a {@link SocketTimeoutException}. */
    BlockingConnection(String host, int port, int timeoutMs) throws IOException {
        this(open(InetAddress.getAllByName(host)[0], port), timeoutMs);
    }

    private BlockingConnection(SocketChannel channel, int timeoutMs) throws IOException {
        this.channel = channel;
        this.timeoutMs = timeoutMs;
        selector = Selector.open();
        key = channel.register(selector, SelectionKey.OP_READ);
    }

    /** Connects to loopback, in non-blocking mode and with TCP_NODELAY. */
    public static SocketChannel open(int port) throws IOException {
        return open(InetAddress.getLoopbackAddress(), port);
    }

    private static SocketChannel open(InetAddress address, int port) throws IOException {
        SocketChannel channel = SocketChannel.open(new InetSocketAddress(address, port));
        channel.setOption(StandardSocketOptions.TCP_NODELAY, true).configureBlocking(false);
        return channel;
    }

    public void send(ByteBuffer bytes) throws IOException {
        channel.write(bytes);
        while (bytes.hasRemaining()) {
            await(SelectionKey.OP_WRITE);
            channel.write(bytes);
        }
    }

    /** The next frame without its length, valid until the next call. */
    public ByteBuffer receive() throws IOException {
        awaitUnconsumed(Integer.BYTES);
        int frameBytes = Integer.BYTES + received.getInt(0);
        if (frameBytes > received.capacity()) {
            received = ByteBuffer.allocateDirect(2 * frameBytes).put(received.flip());
        }
        readAtLeast(frameBytes);
        consumedBytes = frameBytes;
        return received.slice(Integer.BYTES, frameBytes - Integer.BYTES);
    }

    /** Waits for one byte, whether or not it belongs to a frame, and drops it. */
    void skipByte() throws IOException {
        awaitUnconsumed(1);
        consumedBytes = 1;
    }

    @Override
    public void close() throws IOException {
        selector.close();
        channel.close();
    }

    private void awaitUnconsumed(int sizeBytes) throws IOException {
        received.flip().position(consumedBytes).compact();
        consumedBytes = 0;
        if (received.position() == 0) {
            await(SelectionKey.OP_READ);
        }
        readAtLeast(sizeBytes);
    }

    private void readAtLeast(int sizeBytes) throws IOException {
        while (received.position() < sizeBytes) {
            int read = channel.read(received);
            if (read < 0) {
                throw new EOFException("The broker closed the connection.");
            }
            if (read == 0) {
                await(SelectionKey.OP_READ);
            }
        }
    }

    private void await(int operation) throws IOException {
        key.interestOps(operation);
        if (selector.select(ready -> {}, timeoutMs) == 0) {
            throw new SocketTimeoutException("The broker is silent.");
        }
    }
}
