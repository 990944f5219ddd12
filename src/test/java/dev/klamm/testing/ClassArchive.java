package dev.klamm.testing;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import dev.klamm.cli.ArchiveTrainingRun;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.zip.ZipFile;

/**
 * The JDK's archive of the classes in {@code target/klamm.jar}, which saves each start about a second of CPU. It is
 * made as {@code bin/klamm} makes it, once for each build of the jar.
 */
public final class ClassArchive {
    static final Path JAR = Path.of("target", "klamm.jar").toAbsolutePath();

    private static final Path DIRECTORY = JAR.resolveSibling("class-archive");
    private static final String TRAINING_CLASS = ArchiveTrainingRun.class.getName();

    private ClassArchive() {}

    /**
     * The flags for a JVM that runs the jar. That JVM fails to start if the archive does not match, so the tests cannot
     * silently become slower.
     */
    public static List<String> jvmFlags() {
        try {
            int stamp = Objects.hash(
                    JAR, Files.size(JAR), Files.getLastModifiedTime(JAR), Runtime.version(), ChildProcess.JAVA);
            Path archive = DIRECTORY.resolve(Integer.toHexString(stamp) + ".jsa");
            if (!Files.exists(archive)) {
                if (!canBeTrained()) {
                    return List.of();
                }
                CacheLock.whileHeld(DIRECTORY, () -> makeIfMissing(archive));
            }
            return List.of("-Xshare:on", "-XX:SharedArchiveFile=" + archive);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The jar may be an older version, put there to reproduce a bug, that lacks the training class. */
    private static boolean canBeTrained() throws IOException {
        try (var jar = new ZipFile(JAR.toFile())) {
            return jar.getEntry(TRAINING_CLASS.replace('.', '/') + ".class") != null;
        }
    }

    private static void makeIfMissing(Path archive) throws IOException {
        if (Files.exists(archive)) {
            return;
        }
        try (DirectoryStream<Path> ofEarlierJars = Files.newDirectoryStream(DIRECTORY, "*.jsa")) {
            for (Path stale : ofEarlierJars) {
                Files.delete(stale);
            }
        }
        // The archive is renamed into place once it is complete, since the other test process looks for it without the
        // lock.
        Path draft = DIRECTORY.resolve("draft.jsa");
        ChildProcess.run(
                DIRECTORY,
                Map.of(),
                List.of(
                        ChildProcess.JAVA,
                        "-XX:ArchiveClassesAtExit=" + draft,
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        JAR.toString(),
                        TRAINING_CLASS));
        Files.move(draft, archive, ATOMIC_MOVE);
    }
}
