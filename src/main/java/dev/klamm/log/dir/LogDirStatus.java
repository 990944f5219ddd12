package dev.klamm.log.dir;

import java.nio.file.Path;
import java.util.List;
import org.apache.kafka.common.TopicPartition;

/**
 * One of {@code log.dirs} at one moment. An offline directory lists no folders.
 *
 * @param totalBytes of its file system, or -1 if that is not known; so too {@code usableBytes}
 */
public record LogDirStatus(
        Path path, boolean online, boolean cordoned, long totalBytes, long usableBytes, List<Folder> folders) {
    /** A future folder is a copy that is still {@code offsetLag} records behind the log in another directory. */
    public record Folder(TopicPartition partition, long sizeBytes, long offsetLag, boolean future) {}
}
