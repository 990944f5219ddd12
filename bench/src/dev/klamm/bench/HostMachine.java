package dev.klamm.bench;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/** The machine that the servers share with the load. */
final class HostMachine {
    private static final ByteBuffer ZEROS = ByteBuffer.allocateDirect(1 << 20);

    private HostMachine() {}

    /**
     * Fills page cache and frees it again. In a virtual machine the first use of a page costs several times the write
     * itself, which would otherwise count towards the next round.
     */
    static void touchMemory(Path directory, long sizeBytes) throws IOException {
        try (FileChannel file = FileChannel.open(directory.resolve("touch"), CREATE, WRITE, DELETE_ON_CLOSE)) {
            for (long written = 0; written < sizeBytes; ) {
                written += file.write(ZEROS.clear());
            }
        }
    }

    static String describe() {
        return "%d cores of %s, %.0f GiB, %s %s, %s %s"
                .formatted(
                        Runtime.getRuntime().availableProcessors(),
                        ProcessUsage.valueOf("model name", Path.of("/proc/cpuinfo")),
                        ProcessUsage.bytesOf("MemTotal", Path.of("/proc/meminfo")) / (double) (1 << 30),
                        System.getProperty("os.name"),
                        System.getProperty("os.version"),
                        System.getProperty("java.vm.name"),
                        Runtime.version());
    }
}
