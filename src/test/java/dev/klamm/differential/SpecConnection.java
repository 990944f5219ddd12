package dev.klamm.differential;

import dev.klamm.testing.WireClient;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.util.Map;

/** One connection to a broker, which is opened again after the broker has closed it. */
final class SpecConnection implements AutoCloseable {
    private final int port;
    private WireClient socket;
    private int correlationId;

    SpecConnection(int port) {
        this.port = port;
    }

    void write(SpecCodec codec, Map<?, ?> request) {
        var bytes = new ByteArrayOutputStream();
        try (var out = new DataOutputStream(bytes)) {
            out.writeInt(0);
            out.writeShort(codec.spec().key());
            out.writeShort(codec.version());
            out.writeInt(++correlationId);
            out.writeUTF("differential");
            if (codec.isFlexible()) {
                out.write(0);
            }
            codec.write(request, out);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        if (socket == null) {
            socket = new WireClient(port);
        }
        socket.writeRaw(ByteBuffer.wrap(bytes.toByteArray())
                .putInt(bytes.size() - Integer.BYTES)
                .array());
    }

    /** The response to the last request. */
    DecodedResponse read(SpecCodec codec) {
        ByteBuffer frame;
        try {
            frame = socket.readRaw();
        } catch (UncheckedIOException e) {
            if (e.getCause() instanceof SocketTimeoutException) {
                throw e;
            }
            close();
            return DecodedResponse.CONNECTION_CLOSED;
        }
        boolean hasTags = codec.isFlexible() && !codec.spec().api().equals("ApiVersions");
        if (frame.getInt() != correlationId || (hasTags && frame.get() != 0)) {
            throw new IllegalStateException("A wrong header on " + codec.spec().name() + " v" + codec.version());
        }
        return new DecodedResponse(codec.read(frame));
    }

    @Override
    public void close() {
        if (socket != null) {
            socket.close();
            socket = null;
        }
    }
}
