package dev.klamm.dashboard.records;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PayloadTest {
    @Test
    void jsonIsIndentedWithItsNumbersUntouched() {
        assertThat(of("{\"id\":9007199254740993,\"é\":[1.10,1e400],\"none\":{}}", 100)
                        .pretty())
                .isEqualTo("{\n  \"id\": 9007199254740993,\n  \"é\": [\n    1.10,\n    1e400\n  ],\n  \"none\": {}\n}");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "12", "{\"a\":1} x", "{}{}", "{\"a\":", "[1", "مرحبا\n"})
    void whatIsNotOneObjectOrArrayIsText(String text) {
        assertThat(of(text, 100))
                .isEqualTo(new Payload(Payload.Format.TEXT, text, null, text.getBytes(UTF_8).length, false));
    }

    @Test
    void deeplyNestedJsonIsNotIndented() {
        assertThat(of("[".repeat(900) + "]".repeat(900), 4096).pretty()).isNull();
    }

    @Test
    void truncationWithinACharacterLeavesText() {
        assertThat(of("日本語", 7)).isEqualTo(new Payload(Payload.Format.TEXT, "日本", null, 9, true));
        assertThat(Payload.of(ByteBuffer.wrap(new byte[] {'a', (byte) 0xe6}), 7).data())
                .isEqualTo("61e6");
    }

    private static Payload of(String text, int maxBytes) {
        return Payload.of(UTF_8.encode(text), maxBytes);
    }
}
