package dev.klamm.fuzz;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * A group of parsers that {@code bench/fuzz} fuzzes. As a plain test it runs the seeds, and each input that once
 * revealed a bug. Those inputs are kept in {@code src/test/resources/fuzz}, in a folder with the name of the class.
 */
public interface FuzzTarget {
    /** Valid inputs, for the fuzzer to start from. */
    List<byte[]> seeds() throws IOException;

    /** Throws if, and only if, the product mishandles the input. A documented rejection is not a bug. */
    void run(byte[] input) throws IOException;

    @Test
    default void theSeedsPass() throws IOException {
        assertThat(seeds()).isNotEmpty();
        for (byte[] seed : seeds()) {
            run(seed);
        }
    }

    @Test
    default void theRegressionInputsPass() throws IOException {
        Path folder = Path.of("src/test/resources/fuzz", getClass().getSimpleName());
        try (Stream<Path> kept = Files.isDirectory(folder) ? Files.list(folder) : Stream.empty()) {
            kept.forEach(file -> assertThatCode(() -> run(Files.readAllBytes(file)))
                    .as("%s", file)
                    .doesNotThrowAnyException());
        }
    }

    /** An input whose first byte chooses what is done with the rest. */
    static byte[] choosing(int choice, ByteBuffer rest) {
        return ByteBuffer.allocate(1 + rest.remaining())
                .put((byte) choice)
                .put(rest.duplicate())
                .array();
    }

    static int choiceIn(byte[] input) {
        return input.length == 0 ? 0 : Byte.toUnsignedInt(input[0]);
    }

    /** A copy, since the fuzzer's own bytes must not change. */
    static byte[] restOf(byte[] input) {
        return Arrays.copyOfRange(input, Math.min(1, input.length), input.length);
    }
}
