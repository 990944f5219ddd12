package dev.klamm.log.io;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Kafka's text format for checkpoints: the version 0, a count, and that many lines of space-separated fields. */
public final class CheckpointFile {
    private CheckpointFile() {}

    /** Null if the file is missing or garbled. The parser refuses a line by throwing NumberFormatException. */
    public static <T> @Nullable List<T> read(Path file, int fieldCount, Function<String[], T> parser)
            throws IOException {
        byte[] content = FileOps.readIfPresent(file);
        if (content == null) {
            return null;
        }
        String text = new String(content, ISO_8859_1).replace("\r\n", "\n");
        String[] lines = text.split("\n", 0);
        if (!text.endsWith("\n")
                || lines.length < 2
                || !lines[0].equals("0")
                || !lines[1].equals(Integer.toString(lines.length - 2))) {
            return null;
        }
        List<T> entries = new ArrayList<>();
        for (int i = 2; i < lines.length; i++) {
            String[] fields = lines[i].split(" ", -1);
            if (fields.length != fieldCount) {
                return null;
            }
            try {
                entries.add(parser.apply(fields));
            } catch (NumberFormatException e) {
                return null;
            }
        }
        return entries;
    }

    public static void write(Path file, List<String> lines) throws IOException {
        StringBuilder text = new StringBuilder("0\n").append(lines.size()).append('\n');
        for (String line : lines) {
            text.append(line).append('\n');
        }
        FileOps.replace(file, ByteBuffer.wrap(text.toString().getBytes(ISO_8859_1)));
    }
}
