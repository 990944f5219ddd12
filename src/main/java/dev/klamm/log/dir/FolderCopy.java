package dev.klamm.log.dir;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.klamm.log.files.CheckpointedOffsets;
import dev.klamm.log.files.LogFiles;
import dev.klamm.log.files.PartitionFolder;
import dev.klamm.log.io.FileDescriptors;
import dev.klamm.log.io.FileOps;
import dev.klamm.log.segment.Segment;
import dev.klamm.log.segment.SegmentNames;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Copies the folder of a log that is in use, in steps, following its appends, truncations, retention and compaction.
 * The finished copy is what a crash right after a flush would have left. One thread at a time uses it, and it blocks.
 */
final class FolderCopy {
    private static final List<String> COMPANIONS = Stream.concat(
                    SegmentNames.INDEXES.stream(), Stream.of(SegmentNames.SNAPSHOT))
            .toList();

    /** How far a segment has been copied. It is valid only until the segment is truncated. */
    private static final class Progress {
        final int truncations;
        long bytes;
        /** The segment's indexes and snapshot, once it is sealed and they are copied. */
        @Nullable
        List<Path> companions;

        Progress(Segment segment) {
            truncations = segment.truncations();
        }
    }

    private final LogFiles source;
    private final Path folder;
    private final Map<Segment, Progress> copies = new HashMap<>();
    private final Set<Path> unsynced = new HashSet<>();
    private final AtomicLong sizeBytes = new AtomicLong();
    private boolean staleFilesDeleted;
    private volatile long copiedOffset;
    private volatile boolean caughtUp;

    FolderCopy(LogFiles source, Path folder) {
        this.source = source;
        this.folder = folder;
        this.copiedOffset = source.startOffset();
    }

    /** Any thread may call this and the next two methods. */
    long sizeBytes() {
        return sizeBytes.get();
    }

    /** How many offsets remain to be copied. It is an estimate while a segment is partly copied. */
    long offsetLag() {
        return Math.max(0, source.active().endOffset() - copiedOffset);
    }

    /** Whether the last step copied all that there was. */
    boolean isCaughtUp() {
        return caughtUp;
    }

    /** Returns how many bytes of records it copied. */
    long copySome(long maxBytes) throws IOException {
        if (!staleFilesDeleted) {
            // A copy from before a restart may be stale, so start over. Keep the topic id, which identifies the source.
            deleteAllBut(Set.of(PartitionFolder.topicIdFile(folder)));
            staleFilesDeleted = true;
        }
        long copiedBytes = source.withSharedLayoutLock(() -> copySegments(maxBytes));
        sync();
        return copiedBytes;
    }

    /** The owner must not change the log meanwhile. Returns the offsets with which the copy is to be opened. */
    CheckpointedOffsets finish() throws IOException {
        source.storeIndexes(source.active(), false);
        source.flush();
        CheckpointedOffsets checkpointed = source.withFlushLock(() -> source.withSharedLayoutLock(() -> {
            copySegments(Long.MAX_VALUE);
            copyOtherFiles();
            return source.checkpointedOffsets();
        }));
        sync();
        return checkpointed;
    }

    private long copySegments(long maxBytes) throws IOException {
        deleteOutdatedCopies();
        long copiedBytes = 0;
        caughtUp = false;
        for (Segment segment : source.segments()) {
            Progress progress = copies.get(segment);
            boolean sealed = segment.isSealed() && !segment.equals(source.active());
            long endOffset = segment.endOffset();
            long segmentBytes = segment.sizeBytes();
            if (progress == null || progress.bytes < segmentBytes) {
                progress = copies.computeIfAbsent(segment, Progress::new);
                copiedBytes +=
                        append(segment, progress, Math.min(segmentBytes - progress.bytes, maxBytes - copiedBytes));
            }
            if (progress.bytes < segmentBytes) {
                copiedOffset =
                        segment.baseOffset() + (endOffset - segment.baseOffset()) * progress.bytes / segmentBytes;
                return copiedBytes;
            }
            copiedOffset = endOffset;
            if (sealed && progress.companions == null) {
                progress.companions = copyCompanions(segment);
            }
        }
        caughtUp = true;
        return copiedBytes;
    }

    private void deleteOutdatedCopies() throws IOException {
        for (Segment segment : List.copyOf(copies.keySet())) {
            Progress progress = Objects.requireNonNull(copies.get(segment));
            if (!source.isLive(segment) || progress.truncations != segment.truncations()) {
                copies.remove(segment);
                sizeBytes.addAndGet(-progress.bytes);
                Files.delete(copyOf(segment.path()));
                for (String suffix : COMPANIONS) {
                    Files.deleteIfExists(copyOf(segment.sibling(suffix)));
                }
            }
        }
    }

    private long append(Segment segment, Progress progress, long bytes) throws IOException {
        Path copy = copyOf(segment.path());
        try (FileChannel in = FileDescriptors.open(segment.path(), READ);
                FileChannel out = FileDescriptors.open(copy, CREATE, WRITE)) {
            FileOps.transfer(in, progress.bytes, progress.bytes + bytes, out.position(progress.bytes));
        }
        // Retention uses this time where records have no timestamp.
        Files.setLastModifiedTime(copy, Files.getLastModifiedTime(segment.path()));
        unsynced.add(copy);
        progress.bytes += bytes;
        sizeBytes.addAndGet(bytes);
        return bytes;
    }

    private List<Path> copyCompanions(Segment segment) throws IOException {
        List<Path> copied = new ArrayList<>();
        for (String suffix : COMPANIONS) {
            Path file = segment.sibling(suffix);
            try {
                copyWhole(file);
                copied.add(file);
            } catch (NoSuchFileException absent) {
                // Not every segment has them all. One that appears later is copied by copyOtherFiles.
            }
        }
        return copied;
    }

    private void copyOtherFiles() throws IOException {
        Set<Path> done = new HashSet<>();
        copies.forEach((segment, progress) -> {
            done.add(segment.path());
            done.addAll(Objects.requireNonNullElse(progress.companions, List.of()));
        });
        Set<Path> wanted = new HashSet<>();
        for (Path file : FileOps.list(source.folder())) {
            if (!SegmentNames.isTransient(file.toString()) && Files.isRegularFile(file)) {
                wanted.add(copyOf(file));
                if (!done.contains(file)) {
                    copyWhole(file);
                }
            }
        }
        deleteAllBut(wanted);
    }

    private void copyWhole(Path file) throws IOException {
        FileDescriptors.retrying(() -> Files.copy(file, copyOf(file), REPLACE_EXISTING));
        unsynced.add(copyOf(file));
    }

    private void deleteAllBut(Set<Path> wanted) throws IOException {
        for (Path file : FileOps.list(folder)) {
            if (!wanted.contains(file)) {
                FileOps.deleteTree(file);
            }
        }
    }

    /** Called outside the log's locks, so that reads do not wait for the target's disk. */
    private void sync() throws IOException {
        for (Path file : unsynced) {
            FileOps.sync(file);
        }
        unsynced.clear();
    }

    private Path copyOf(Path file) {
        return folder.resolve(file.getFileName());
    }
}
