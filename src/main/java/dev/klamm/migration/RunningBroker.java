package dev.klamm.migration;

import dev.klamm.config.DirectoryLock;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The process, Klamm or Kafka, that has a broker's log directories, and the ports on which it listens. */
record RunningBroker(long pid, Set<Integer> ports) {
    private static final Path PROCESSES = Path.of("/proc");

    // The columns of /proc/PID/net/tcp.
    private static final int LOCAL_ADDRESS = 1;
    private static final int STATE = 3;
    private static final int INODE = 9;
    private static final String LISTENING = "0A";

    /**
     * Finds the process that has a directory's lock file open. Linux shows that only for the processes of this user and
     * this container, and other systems do not show it at all. Blocks.
     */
    static Optional<RunningBroker> find(List<Path> logDirs) {
        Set<String> lockFiles = new HashSet<>();
        for (Path logDir : logDirs) {
            try {
                lockFiles.add(logDir.toRealPath().resolve(DirectoryLock.FILE).toString());
            } catch (IOException missing) {
                // No broker runs in a directory that is not there.
            }
        }
        return ProcessHandle.allProcesses()
                .flatMap(process -> ifItHolds(process.pid(), lockFiles).stream())
                .findFirst();
    }

    /** Whether some process has one of the directories. It takes each lock for a moment. Blocks. */
    static boolean locksAny(List<Path> logDirs) {
        for (Path logDir : logDirs) {
            try {
                if (DirectoryLock.isHeld(logDir)) {
                    return true;
                }
            } catch (IOException unusable) {
                // The check of the directories names it.
            }
        }
        return false;
    }

    private static Optional<RunningBroker> ifItHolds(long pid, Set<String> lockFiles) {
        Path process = PROCESSES.resolve(Long.toString(pid));
        Set<String> open = openFilesOf(process);
        if (Collections.disjoint(open, lockFiles)) {
            return Optional.empty();
        }
        Set<Integer> ports = new HashSet<>();
        for (String table : List.of("net/tcp", "net/tcp6")) {
            try (Stream<String> lines = Files.lines(process.resolve(table))) {
                lines.map(line -> line.strip().split("\\s+", -1))
                        .filter(row -> row[STATE].equals(LISTENING) && open.contains("socket:[" + row[INODE] + "]"))
                        .forEach(row -> ports.add(Integer.parseInt(row[LOCAL_ADDRESS].replaceFirst(".*:", ""), 16)));
            } catch (IOException | UncheckedIOException e) {
                // IPv6 is off, or the process has just ended.
            }
        }
        return Optional.of(new RunningBroker(pid, ports));
    }

    private static Set<String> openFilesOf(Path process) {
        Set<String> targets = new HashSet<>();
        Path descriptors = process.resolve("fd");
        for (String number : Objects.requireNonNullElse(descriptors.toFile().list(), new String[0])) {
            try {
                targets.add(Files.readSymbolicLink(descriptors.resolve(number)).toString());
            } catch (IOException closedMeanwhile) {
                // It is no longer open.
            }
        }
        return targets;
    }
}
