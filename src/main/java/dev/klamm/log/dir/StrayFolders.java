package dev.klamm.log.dir;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The stray folders of one log directory, remembered so that watching them needs no listing. Any thread may use it. */
final class StrayFolders {
    private static final Logger LOG = LoggerFactory.getLogger(StrayFolders.class);

    private final Map<Path, StrayFolder> known = new ConcurrentSkipListMap<>();

    /** Blocks. A folder that cannot be read is only reported, since no partition depends on it. */
    void add(Path path) {
        try {
            StrayFolder.at(path).ifPresent(stray -> {
                known.put(path, stray);
                LOG.warn(
                        "{} holds {} bytes that are set aside. Unless you need them, run klamm strays remove.",
                        path,
                        stray.sizeBytes());
            });
        } catch (IOException e) {
            LOG.warn("{} is set aside, and cannot be read: {}", path, e.toString());
        }
    }

    /** Blocks. */
    void forgetRemoved() {
        known.keySet().removeIf(Files::notExists);
    }

    List<StrayFolder> all() {
        return List.copyOf(known.values());
    }
}
