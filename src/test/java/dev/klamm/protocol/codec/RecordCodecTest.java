package dev.klamm.protocol.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.types.SchemaException;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class RecordCodecTest {
    private static final long SEED = 11;
    private static final short FLEXIBLE = 2;

    record Sample(
            boolean flag,
            short small,
            Uuid id,
            @Nullable String note,
            @Field(since = 1, absent = -1) long added,
            @Field(until = 1) int dropped,
            @Nullable List<Child> children,
            @Field(since = FLEXIBLE, tag = 3) String tagged) {}

    record Child(String name, List<Long> numbers) {}

    record Tiny(byte value) {}

    private final RecordCodec<Sample> codec = new RecordCodec<>(Sample.class, FLEXIBLE);
    private final Random random = new Random(SEED);

    @Test
    void whatIsWrittenIsReadBackButForTheFieldsThatTheVersionLacks() {
        for (int round = 0; round < 1_000; round++) {
            short version = (short) random.nextInt(4);
            Sample sample = randomSample();
            ByteBuffer bytes = ByteBuffer.wrap(codec.toBytes(sample, version));

            assertThat(codec.read(bytes, version))
                    .as("seed %d, round %d", SEED, round)
                    .isEqualTo(new Sample(
                            sample.flag,
                            sample.small,
                            sample.id,
                            sample.note,
                            version >= 1 ? sample.added : -1,
                            version <= 1 ? sample.dropped : 0,
                            sample.children,
                            version >= FLEXIBLE ? sample.tagged : ""));
            assertThat(bytes.hasRemaining()).isFalse();
        }
    }

    @Test
    void aTruncatedMessageIsRefusedAndADamagedOneNeverExhaustsMemory() {
        for (int round = 0; round < 2_000; round++) {
            short version = (short) random.nextInt(4);
            byte[] bytes = codec.toBytes(randomSample(), version);
            ByteBuffer truncated = ByteBuffer.wrap(Arrays.copyOf(bytes, random.nextInt(bytes.length)));
            assertThat(catchThrowable(() -> codec.read(truncated, version)))
                    .as("seed %d, round %d", SEED, round)
                    .isInstanceOf(RuntimeException.class);

            bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
            assertThat(catchThrowable(() -> codec.read(ByteBuffer.wrap(bytes), version)) instanceof Error)
                    .as("seed %d, round %d", SEED, round)
                    .isFalse();
        }
    }

    @Test
    void aFalseLengthIsRefusedBeforeAnythingIsAllocated() {
        var children = new RecordCodec<>(Child.class, RecordCodec.NEVER_FLEXIBLE);

        assertThatThrownBy(() -> children.read(hex("00007fffffff"), (short) 0))
                .isInstanceOf(SchemaException.class)
                .hasMessageContaining("2147483647 does not fit");
    }

    @Test
    void unknownTaggedFieldsAreSkipped() {
        ByteBuffer bytes = hex("07010902aabb");

        assertThat(new RecordCodec<>(Tiny.class, 0).read(bytes, (short) 0)).isEqualTo(new Tiny((byte) 7));
        assertThat(bytes.hasRemaining()).isFalse();
    }

    private Sample randomSample() {
        List<Child> children = Stream.generate(() -> new Child(
                        randomText(), random.longs(random.nextInt(3)).boxed().toList()))
                .limit(random.nextInt(4))
                .toList();
        return new Sample(
                random.nextBoolean(),
                (short) random.nextInt(),
                new Uuid(random.nextLong(), random.nextLong()),
                random.nextBoolean() ? null : randomText(),
                random.nextLong(),
                random.nextInt(),
                random.nextInt(4) == 0 ? null : children,
                randomText());
    }

    /** Empty, short, or long enough for a length of two bytes. */
    private String randomText() {
        return "aß€".repeat(random.nextInt(1 << random.nextInt(7)));
    }

    private static ByteBuffer hex(String digits) {
        return ByteBuffer.wrap(HexFormat.of().parseHex(digits));
    }
}
