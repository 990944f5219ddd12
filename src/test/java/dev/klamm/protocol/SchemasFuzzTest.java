package dev.klamm.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.fuzz.FuzzTarget;
import dev.klamm.protocol.codec.MessageCodec;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.protocol.ApiKeys;

/** The layouts that kafka-clients lacks. Whatever one reads, it must write, and then read as the same. */
class SchemasFuzzTest implements FuzzTarget {
    private record Layout<M>(MessageCodec<M> codec, short version) {
        void check(byte[] bytes) {
            M message;
            try {
                message = codec.read(ByteBuffer.wrap(bytes), version);
            } catch (RuntimeException malformed) {
                return;
            }
            byte[] written = codec.toBytes(message, version);
            assertThat(codec.toBytes(codec.read(ByteBuffer.wrap(written), version), version))
                    .isEqualTo(written);
        }
    }

    private final List<Layout<?>> layouts = new ArrayList<>();

    SchemasFuzzTest() {
        for (Api<?, ?> api : ProtocolTestAccess.apis()) {
            boolean kafkaHasIt = !api.isOwn() && ApiKeys.forId(api.key()).hasValidVersion();
            for (short version = api.oldestVersion(); api.supports(version); version++) {
                if (!kafkaHasIt) {
                    layouts.add(new Layout<>(api.response(), version));
                }
                if (!kafkaHasIt || version < ApiKeys.forId(api.key()).oldestVersion()) {
                    layouts.add(new Layout<>(api.request(), version));
                }
            }
        }
    }

    @Override
    public List<byte[]> seeds() {
        List<byte[]> seeds = new ArrayList<>();
        for (int i = 0; i < layouts.size(); i++) {
            seeds.add(FuzzTarget.choosing(i, ByteBuffer.allocate(64)));
        }
        seeds.add(seed(Apis.LEADER_AND_ISR, ControllerSamples.LEADER_AND_ISR));
        seeds.add(seed(Apis.UPDATE_METADATA, ControllerSamples.UPDATE_METADATA));
        seeds.add(seed(Apis.STOP_REPLICA, ControllerSamples.STOP_REPLICA));
        return seeds;
    }

    @Override
    public void run(byte[] input) {
        layouts.get(FuzzTarget.choiceIn(input) % layouts.size()).check(FuzzTarget.restOf(input));
    }

    private <Q> byte[] seed(Api<Q, ?> api, Q request) {
        return FuzzTarget.choosing(
                layouts.indexOf(new Layout<>(api.request(), api.latestVersion())),
                ByteBuffer.wrap(api.request().toBytes(request, api.latestVersion())));
    }
}
