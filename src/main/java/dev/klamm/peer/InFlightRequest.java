package dev.klamm.peer;

import dev.klamm.protocol.Api;
import dev.klamm.protocol.BufferPools;
import dev.klamm.protocol.FrameHeaders;
import dev.klamm.protocol.codec.ByteBufWriter;
import io.netty.buffer.ByteBuf;
import io.vertx.core.Promise;
import java.nio.ByteBuffer;

/** A request to another broker that waits for its response. */
record InFlightRequest<R>(
        Api<?, R> api, short version, int correlationId, long deadlineNanos, Promise<Peer.Held<R>> result) {
    private static final int FIRST_BUFFER_BYTES = 1024;

    /** The request's frame, which the caller has to release. */
    static <Q> ByteBuf encode(Api<Q, ?> api, short version, int correlationId, String clientId, Q request) {
        ByteBuf frame = BufferPools.allocate(FIRST_BUFFER_BYTES).writeInt(0);
        var out = new ByteBufWriter() {
            @Override
            protected ByteBuf buffer() {
                return frame;
            }
        };
        try {
            FrameHeaders.writeRequest(out, api, version, correlationId, clientId);
            api.request().write(request, out, version);
        } catch (RuntimeException e) {
            frame.release();
            throw e;
        }
        return frame.setInt(0, frame.writerIndex() - Integer.BYTES);
    }

    R decode(ByteBuffer frame) {
        FrameHeaders.readResponse(frame, api, version, correlationId);
        return api.response().read(frame, version);
    }
}
