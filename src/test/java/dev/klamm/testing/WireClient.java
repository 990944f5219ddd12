package dev.klamm.testing;

import dev.klamm.protocol.Api;
import dev.klamm.protocol.FrameHeaders;
import dev.klamm.protocol.codec.HeapWriter;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.SocketException;
import java.nio.ByteBuffer;

/** A blocking client that sends exactly the requests, versions and bytes that a test asks for. */
public final class WireClient implements AutoCloseable {
    public static final String CLIENT_ID = "wire-client";

    private static final int TIMEOUT_MS = 60_000;

    /**
     * Writes are split into this size, since a channel copies all the rest of a heap buffer at each attempt to write
     * it.
     */
    private static final int WRITE_BYTES = 128 << 10;

    /** A request whose response has not been read. */
    public record Sent<R>(Api<?, R> api, short version, int correlationId) {}

    private final BlockingConnection connection;
    private int nextCorrelationId;

    public WireClient(int port) {
        this("127.0.0.1", port);
    }

    public WireClient(String host, int port) {
        try {
            connection = new BlockingConnection(host, port, TIMEOUT_MS);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public WireClient(BlockingConnection connection) {
        this.connection = connection;
    }

    /** A whole request as it goes on the wire, length included. */
    public static <Q> byte[] frame(Api<Q, ?> api, int version, int correlationId, Q request) {
        var out = new HeapWriter();
        out.writeInt(0);
        FrameHeaders.writeRequest(out, api, (short) version, correlationId, CLIENT_ID);
        api.request().write(request, out, (short) version);
        byte[] frame = out.toBytes();
        ByteBuffer.wrap(frame).putInt(frame.length - Integer.BYTES);
        return frame;
    }

    /** Sends the request in the latest version, and waits for its response. */
    public <Q, R> R send(Api<Q, R> api, Q request) {
        return send(api, api.latestVersion(), request);
    }

    public <Q, R> R send(Api<Q, R> api, int version, Q request) {
        return read(write(api, version, request));
    }

    /** Sends the request without waiting: to pipeline, or where there is no response. */
    public <Q, R> Sent<R> write(Api<Q, R> api, int version, Q request) {
        int correlationId = nextCorrelationId++;
        writeRaw(frame(api, version, correlationId, request));
        return new Sent<>(api, (short) version, correlationId);
    }

    public void writeRaw(byte[] bytes) {
        try {
            for (int from = 0; from < bytes.length; from += WRITE_BYTES) {
                connection.send(ByteBuffer.wrap(bytes, from, Math.min(WRITE_BYTES, bytes.length - from)));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Reads the next response, which must belong to this request and have no trailing bytes. */
    public <R> R read(Sent<R> sent) {
        ByteBuffer frame = readRaw();
        FrameHeaders.readResponse(frame, sent.api, sent.version, sent.correlationId);
        R response = sent.api.response().read(frame, sent.version);
        if (frame.hasRemaining()) {
            throw new AssertionError(frame.remaining() + " bytes follow the response to " + sent);
        }
        return response;
    }

    /** The next frame, without its length. */
    public ByteBuffer readRaw() {
        try {
            ByteBuffer frame = connection.receive();
            return ByteBuffer.allocate(frame.remaining()).put(frame).flip();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Blocks until the broker closes the connection (true) or sends something (false). */
    public boolean isClosedByBroker() {
        try {
            connection.skipByte();
            return false;
        } catch (EOFException | SocketException closedOrReset) {
            return true;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        try {
            connection.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
