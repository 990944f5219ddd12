package dev.klamm.json;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class JsonMapperTest {
    private record Row(String text, Long absent, BigDecimal rate, Instant since, Path folder, List<Integer> isr) {}

    @Test
    void valuesThatJsonLacksAreWrittenAsText() {
        var row = new Row("é😀", null, BigDecimal.valueOf(10_000_000), Instant.EPOCH, Path.of("a"), List.of(1, 2));
        assertThat(JsonMapper.encode(List.of(row)))
                .isEqualTo("[{\"text\":\"é😀\",\"absent\":null,\"rate\":10000000,"
                        + "\"since\":\"1970-01-01T00:00:00Z\",\"folder\":\"a\",\"isr\":[1,2]}]");
    }

    @Test
    void onlyOneObjectWithDistinctKeysIsParsed() {
        assertThat(JsonMapper.parseObject("{\"a\": [1]}", "x").get("a")).isEqualTo(List.of(1));
        for (String text : List.of("", "[]", "{} {}")) {
            assertThatThrownBy(() -> JsonMapper.parseObject(text, "x"))
                    .hasMessage("Cannot read the JSON of x: it is not one object");
        }
        assertThatThrownBy(() -> JsonMapper.parseObject("{\"a\": 1,\n\"a\": 2}", "x"))
                .hasMessageStartingWith("Cannot read the JSON of x, line 2: Duplicate");
        assertThatThrownBy(() -> JsonMapper.parseObject("{\"a\": [1", "x"))
                .hasMessageStartingWith("Cannot read the JSON of x: Unexpected end-of-input");
    }
}
