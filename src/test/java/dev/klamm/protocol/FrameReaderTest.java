package dev.klamm.protocol;

import static dev.klamm.protocol.FrameReader.SMALL_BUFFER_BYTES;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class FrameReaderTest {
    @Test
    void decryptedBytesGetNoRoomThatTheOwnerHasNotGranted() {
        var frames = new FrameReader(1 << 21, change -> {});
        List<Integer> reported = new ArrayList<>();

        frames.onRead(Unpooled.wrappedBuffer(new byte[30_000]).setInt(0, 50_000_000), reported::add);
        frames.onRead(Unpooled.wrappedBuffer(new byte[10_000]), reported::add);

        assertThat(reported).containsExactly(30_000, SMALL_BUFFER_BYTES - 30_000, 40_000 - SMALL_BUFFER_BYTES);
        assertThat(frames.capacityBytes()).isEqualTo(40_000);
        assertThat(frames.hasRoom()).isFalse();
        frames.clear();
    }
}
