package dev.klamm.bench;

import dev.klamm.testing.ChildProcess;
import dev.klamm.testing.ProcessCluster;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** What a set of processes has used so far, from /proc. */
record ProcessUsage(List<ChildProcess> processes) {
    private static final double TICKS_PER_SECOND = 100;

    static ProcessUsage of(ProcessCluster cluster) {
        return new ProcessUsage(cluster.processes());
    }

    /** User and system time. */
    double cpuSeconds() {
        return directories()
                .mapToDouble(process -> secondsIn(read(process.resolve("stat"))))
                .sum();
    }

    /** The part of {@link #cpuSeconds} that went to the JIT compilers. */
    double compilerSeconds() {
        return directories().mapToDouble(ProcessUsage::compilerSecondsOf).sum();
    }

    long residentBytes() {
        return directories()
                .mapToLong(process -> bytesOf("VmRSS", process.resolve("status")))
                .sum();
    }

    /** A size from a file of lines like {@code VmRSS: 1024 kB}. */
    static long bytesOf(String key, Path file) {
        return Long.parseLong(valueOf(key, file).replace(" kB", "")) * 1024;
    }

    static String valueOf(String key, Path file) {
        return read(file)
                .lines()
                .filter(line -> line.startsWith(key))
                .map(line -> line.substring(line.indexOf(':') + 1).strip())
                .findFirst()
                .orElse("unknown");
    }

    private Stream<Path> directories() {
        return processes.stream().map(process -> Path.of("/proc/" + process.pid()));
    }

    private static double compilerSecondsOf(Path process) {
        double seconds = 0;
        try (Stream<Path> threads = Files.list(process.resolve("task"))) {
            for (Path thread : threads.toList()) {
                seconds += compilerSecondsOfThread(thread);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return seconds;
    }

    private static double compilerSecondsOfThread(Path thread) throws IOException {
        try {
            String stat = Files.readString(thread.resolve("stat"));
            return stat.contains(" CompilerThre") ? secondsIn(stat) : 0;
        } catch (NoSuchFileException threadEnded) {
            return 0;
        }
    }

    private static double secondsIn(String stat) {
        // The second field is a name in brackets, which may hold spaces. utime and stime are fields 14 and 15.
        String[] fromThirdField = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
        return (Long.parseLong(fromThirdField[11]) + Long.parseLong(fromThirdField[12])) / TICKS_PER_SECOND;
    }

    private static String read(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
