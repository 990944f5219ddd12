package dev.klamm.config;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.OptionalInt;

/** The process's limit on file descriptors, which the logs and the sockets share. */
public final class OpenFileLimit {
    private static final String ROW = "Max open files";

    private OpenFileLimit() {}

    /** Empty if there is no limit or it is unknown. Only Linux reports it cheaply. */
    public static OptionalInt read() {
        try {
            for (String row : Files.readAllLines(Path.of("/proc/self/limits"))) {
                if (row.startsWith(ROW)) {
                    String values = row.substring(ROW.length()).strip();
                    return OptionalInt.of(Integer.parseInt(values.substring(0, values.indexOf(' '))));
                }
            }
            return OptionalInt.empty();
        } catch (IOException | NumberFormatException unknownOrUnlimited) {
            return OptionalInt.empty();
        }
    }
}
