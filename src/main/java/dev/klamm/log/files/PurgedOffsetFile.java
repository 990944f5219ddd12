package dev.klamm.log.files;

import dev.klamm.log.io.CheckpointFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.Stream;

/**
 * Stores a log's {@linkplain LogFiles#purgedOffset purged offset}. The line also has the offset's complement, since a
 * changed digit would otherwise go unnoticed. All calls block.
 */
public final class PurgedOffsetFile {
    public static final String FILE = ".klamm-purged";

    private PurgedOffsetFile() {}

    /** Empty if the file is missing or garbled. */
    public static OptionalLong read(Path folder) throws IOException {
        List<Long> offsets = CheckpointFile.read(folder.resolve(FILE), 2, fields -> {
            long offset = Long.parseLong(fields[0]);
            return offset == ~Long.parseLong(fields[1]) ? offset : -1;
        });
        return Stream.ofNullable(offsets)
                .flatMap(List::stream)
                .mapToLong(Long::longValue)
                .filter(offset -> offset >= 0)
                .findAny();
    }

    static void write(Path folder, long offset) throws IOException {
        CheckpointFile.write(folder.resolve(FILE), List.of(offset + " " + ~offset));
    }
}
