package dev.klamm.bench;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;

/** The machine that the servers share with the load. */
public final class Machine {
    private static final AtomicInteger NEXT_PORT =
            new AtomicInteger(ThreadLocalRandom.current().nextInt(10_000, 30_000));
    private static final ByteBuffer ZEROS = ByteBuffer.allocateDirect(1 << 20);

    private Machine() {}

    /** A port below the ephemeral range, so that no outgoing connection takes it while its server is down. */
    public static int freePort() {
        IOException last = null;
        for (int tries = 0; tries < 1000; tries++) {
            try (ServerSocket probe =
                    new ServerSocket(NEXT_PORT.getAndIncrement(), 1, InetAddress.getLoopbackAddress())) {
                return probe.getLocalPort();
            } catch (IOException taken) {
                last = taken;
            }
        }
        throw new UncheckedIOException("No free port on loopback", last);
    }

    /**
     * Fills page cache and frees it again. In a virtual machine the first use of a page costs several times the write
     * itself, which the next round would otherwise be charged for.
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
                        Usage.valueOf("model name", Path.of("/proc/cpuinfo")),
                        Usage.bytesOf("MemTotal", Path.of("/proc/meminfo")) / (double) (1 << 30),
                        System.getProperty("os.name"),
                        System.getProperty("os.version"),
                        System.getProperty("java.vm.name"),
                        Runtime.version());
    }
}
