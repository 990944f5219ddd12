package dev.klamm.zookeeper.server;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.Adler32;
import java.util.zip.CheckedInputStream;
import org.apache.zookeeper.server.persistence.SnapStream;
import org.apache.zookeeper.server.persistence.Util;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps ZooKeeper from reading a damaged snapshot. It checks one only after it has parsed it, and then loads the next
 * older one into the same tree, on top of the sessions and ACLs of the damaged one.
 */
final class SnapshotChecksums {
    private static final Logger LOG = LoggerFactory.getLogger(SnapshotChecksums.class);

    /** A snapshot ends with the Adler-32 of all that is before it, as a long, and with the string "/". */
    private static final int SEAL_BYTES = Long.BYTES + Integer.BYTES + 1;

    private SnapshotChecksums() {}

    /** Renames the damaged ones before the newest that is whole. {@link ReplayCheck} shows whether that one will do. */
    static void skipDamaged(List<File> newestFirst) throws IOException {
        List<File> damaged = new ArrayList<>();
        for (File snapshot : newestFirst) {
            if (!SnapStream.isValidSnapshot(snapshot)) {
                continue; // It has no seal, as after a crash. ZooKeeper skips it.
            }
            if (isWhole(snapshot)) {
                for (File each : damaged) {
                    setAside(each);
                }
                return;
            }
            damaged.add(snapshot);
        }
        if (!damaged.isEmpty() || newestFirst.stream().anyMatch(SnapshotChecksums::holdsData)) {
            throw new IOException("none of its snapshots is whole");
        }
    }

    private static boolean isWhole(File snapshot) throws IOException {
        if (SnapStream.getStreamMode(snapshot.getName()) != SnapStream.StreamMode.CHECKED) {
            return true;
        }
        var checksum = new Adler32();
        try (var in = new BufferedInputStream(new FileInputStream(snapshot))) {
            new CheckedInputStream(in, checksum).skipNBytes(snapshot.length() - SEAL_BYTES);
            return new DataInputStream(in).readLong() == checksum.getValue();
        }
    }

    private static void setAside(File snapshot) throws IOException {
        var target = snapshot.toPath().resolveSibling("damaged-" + snapshot.getName());
        Files.move(snapshot.toPath(), target, StandardCopyOption.REPLACE_EXISTING);
        LOG.warn("The embedded ZooKeeper has set a damaged snapshot aside as {}, and reads an older one.", target);
    }

    private static boolean holdsData(File snapshot) {
        return Util.getZxidFromName(snapshot.getName(), "snapshot") > 0;
    }
}
