package dev.klamm.restore;

import dev.klamm.backup.CopyFileTime;
import dev.klamm.log.dir.MetadataCounterFiles;
import dev.klamm.log.dir.MetadataCounterFiles.Bounds;
import java.nio.file.Path;
import java.util.List;

/**
 * What one broker's disks show of how long the metadata went on changing.
 *
 * @param counter the bounds of its metadata counter
 * @param counterChangedMs the time of day at which it last saw the metadata change
 * @param unkeptUntilMs see {@link CopyFileTime#unkeptUntilMs}
 */
record DiskActivity(Bounds counter, long counterChangedMs, long unkeptUntilMs) {
    static DiskActivity in(List<Path> logDirs, long unkeptUntilMs) {
        return new DiskActivity(
                MetadataCounterFiles.read(logDirs), MetadataCounterFiles.changedMs(logDirs), unkeptUntilMs);
    }
}
