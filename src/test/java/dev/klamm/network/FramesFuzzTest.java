package dev.klamm.network;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.fuzz.FuzzTarget;
import dev.klamm.metrics.Metrics;
import dev.klamm.protocol.Api;
import dev.klamm.protocol.FrameHeaders;
import dev.klamm.protocol.FrameReader;
import dev.klamm.protocol.ProtocolTestAccess;
import dev.klamm.protocol.codec.HeapWriter;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** A connection's bytes, in reads of a chosen size. Each frame is split off at its end, and is read or refused. */
class FramesFuzzTest implements FuzzTarget {
    private final List<Api<?, ?>> apis = ProtocolTestAccess.apis();
    private final RequestRoutes routes = new RequestRoutes(
            apis.stream().<ApiBinding<?, ?>>map(FramesFuzzTest::unused).toList(), new Metrics());

    private long heldBytes;

    private static <Q, R> ApiBinding<Q, R> unused(Api<Q, R> api) {
        return new ApiBinding<>(api, (request, context) -> {
            throw new UnsupportedOperationException();
        });
    }

    @Override
    public List<byte[]> seeds() {
        List<byte[]> seeds = new ArrayList<>();
        for (Api<?, ?> api : apis) {
            for (short version : new short[] {api.oldestVersion(), api.latestVersion()}) {
                var out = new HeapWriter();
                out.writeInt(0);
                FrameHeaders.writeRequest(out, api, version, 1, "client");
                out.writeByteArray(new byte[48]);
                ByteBuffer frame = ByteBuffer.wrap(out.toBytes());
                seeds.add(FuzzTarget.choosing(seeds.size(), frame.putInt(0, frame.remaining() - Integer.BYTES)));
            }
        }
        return seeds;
    }

    @Override
    public void run(byte[] input) {
        int readBytes = 1 + FuzzTarget.choiceIn(input);
        byte[] stream = FuzzTarget.restOf(input);
        var frames = new FrameReader(1 << 16, change -> heldBytes += change);
        var decoder = new RequestDecoder(routes, 1 << 20, new RequestSizeLimit(100), () -> false);
        int frameStart = 0;
        try {
            for (int from = 0; from < stream.length; from += readBytes) {
                ProtocolTestAccess.feed(frames, stream, from, Math.min(readBytes, stream.length - from));
                while (hasFrame(frames, decoder)) {
                    ByteBuffer frame = frames.peek();
                    assertThat(frame)
                            .isEqualTo(ByteBuffer.wrap(stream, frameStart + Integer.BYTES, frames.claimedBytes()));
                    frameStart += Integer.BYTES + frame.remaining();
                    Api<?, ?> api = decoder.route(frame).api();
                    if (api.supports(RequestDecoder.version(frame))) {
                        assertThat(decoder.read(api, frame)).isNotNull();
                    }
                    frames.skipFrame();
                }
                frames.trim();
            }
        } catch (BadRequestException refused) {
            assertThat(refused.getMessage()).isNotBlank();
        } finally {
            frames.clear();
        }
        assertThat(heldBytes).isZero();
    }

    private static boolean hasFrame(FrameReader frames, RequestDecoder decoder) throws BadRequestException {
        if (frames.hasLength()) {
            decoder.checkLength(frames.claimedBytes());
        }
        return frames.hasFrame();
    }
}
