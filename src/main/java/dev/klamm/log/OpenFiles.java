package dev.klamm.log;

import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.Executor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Bounds how many segment files the broker keeps open. Using a file takes no lock here: it sets a flag, which earns the
 * file a second chance when its turn for eviction comes. An evicted file stays open while a read or a write needs it.
 */
final class OpenFiles {
    private static final Logger LOG = LoggerFactory.getLogger(OpenFiles.class);

    private final int maxFiles;
    private final Executor closer = Background.thread("klamm-log-closer");
    private final Set<OpenFile> oldestFirst = new LinkedHashSet<>();

    OpenFiles(int maxFiles) {
        this.maxFiles = maxFiles;
    }

    /** Blocks. The caller releases the result. */
    OpenFile open(Path path) throws IOException {
        OpenFile file = new OpenFile(FileChannel.open(path, READ, WRITE), this);
        admit(file);
        return file;
    }

    synchronized void evict(OpenFile file) {
        if (oldestFirst.remove(file)) {
            file.release();
        }
    }

    /** Closing a deleted file frees its blocks, which is too slow for an event loop. */
    void closeLater(FileChannel channel) {
        closer.execute(() -> {
            try {
                channel.close();
            } catch (IOException e) {
                LOG.warn("Could not close a segment: {}", e.toString());
            }
        });
    }

    private synchronized void admit(OpenFile file) {
        for (int chances = maxFiles; oldestFirst.size() >= maxFiles; chances--) {
            OpenFile oldest = oldestFirst.iterator().next();
            if (chances > 0 && oldest.takeUsed()) {
                oldestFirst.remove(oldest);
                oldestFirst.add(oldest);
            } else {
                evict(oldest);
            }
        }
        oldestFirst.add(file);
    }
}
