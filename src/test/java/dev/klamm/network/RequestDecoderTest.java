package dev.klamm.network;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.metrics.Metrics;
import dev.klamm.protocol.Apis;
import dev.klamm.protocol.codec.HeapWriter;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.RequestHeaderData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ObjectSerializationCache;
import org.apache.kafka.common.protocol.types.RawTaggedField;
import org.junit.jupiter.api.Test;

class RequestDecoderTest {
    private static final long SEED = 7;
    private static final List<String> CLIENT_IDS = Arrays.asList(null, "", "a", "b", "größe", "x".repeat(300));

    private final Random random = new Random(SEED);
    private final RequestDecoder decoder = new RequestDecoder(
            new RequestRoutes(List.of(), new Metrics()), 10_000, new RequestSizeLimit(100), () -> false);

    @Test
    void readsEveryHeaderThatKafkasClientWrites() throws Exception {
        for (int round = 0; round < 2_000; round++) {
            RequestHeaderData header = randomHeader();
            ProduceRequestData request = ScriptedServer.produce(round, new byte[random.nextInt(20)]);
            ByteBuffer frame = ByteBuffer.wrap(encode(header, request));

            assertThat(RequestDecoder.version(frame)).isEqualTo(header.requestApiVersion());
            assertThat(RequestDecoder.correlationId(frame)).isEqualTo(header.correlationId());
            assertThat(decoder.read(Apis.PRODUCE, frame))
                    .as("seed %d, round %d", SEED, round)
                    .isEqualTo(request);
            assertThat(decoder.clientId()).isEqualTo(header.clientId() == null ? "" : header.clientId());
        }
    }

    @Test
    void aDamagedRequestIsReadOrRefusedAndATruncatedOneIsRefused() {
        for (int round = 0; round < 5_000; round++) {
            byte[] frame = encode(randomHeader(), ScriptedServer.produce(round, new byte[10]));
            assertThat(isRefused(Arrays.copyOf(frame, 10 + random.nextInt(frame.length - 10))))
                    .as("seed %d, round %d", SEED, round)
                    .isTrue();

            frame[8 + random.nextInt(frame.length - 8)] = (byte) random.nextInt();
            isRefused(frame); // Either is right. Any other exception fails the test.
        }
    }

    private boolean isRefused(byte[] frame) {
        try {
            decoder.read(Apis.PRODUCE, ByteBuffer.wrap(frame));
            return false;
        } catch (BadRequestException e) {
            return true;
        }
    }

    private RequestHeaderData randomHeader() {
        var header = new RequestHeaderData()
                .setRequestApiVersion((short) (3 + random.nextInt(9)))
                .setCorrelationId(random.nextInt())
                .setClientId(CLIENT_IDS.get(random.nextInt(CLIENT_IDS.size())));
        if (Apis.PRODUCE.isFlexible(header.requestApiVersion())) {
            for (int tag = 0, count = random.nextInt(3); tag < count; tag++) {
                header.unknownTaggedFields().add(new RawTaggedField(tag * 200, new byte[random.nextInt(200)]));
            }
        }
        return header;
    }

    private static byte[] encode(RequestHeaderData header, ProduceRequestData request) {
        short headerVersion = ApiKeys.PRODUCE.requestHeaderVersion(header.requestApiVersion());
        var out = new HeapWriter();
        var cache = new ObjectSerializationCache();
        header.size(cache, headerVersion);
        header.write(out, cache, headerVersion);
        Apis.PRODUCE.request().write(request, out, header.requestApiVersion());
        return out.toBytes();
    }
}
