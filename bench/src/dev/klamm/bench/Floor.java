package dev.klamm.bench;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.awaitility.Awaitility.await;

import dev.klamm.testing.Ports;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The least that writing can cost: the CPU of a process that only copies a socket to a file. */
public final class Floor {
    private static final int CHUNK_BYTES = 64 << 10;
    private static final long ROUND_BYTES = 512 << 20;

    private Floor() {}

    /** The copying process. Takes a port and a file, and closes each connection once it has written it all. */
    public static void main(String[] arguments) throws IOException {
        ByteBuffer buffer = ByteBuffer.allocateDirect(CHUNK_BYTES);
        try (ServerSocketChannel server = ServerSocketChannel.open().bind(loopback(Integer.parseInt(arguments[0])))) {
            while (true) {
                try (SocketChannel socket = server.accept();
                        FileChannel file = FileChannel.open(Path.of(arguments[1]), CREATE, WRITE)) {
                    while (socket.read(buffer.clear()) >= 0) {
                        writeAll(buffer.flip(), file);
                    }
                }
            }
        }
    }

    /** CPU seconds for a GB, in each round. */
    static List<Double> measure(Path directory, int rounds) throws Exception {
        InetSocketAddress address = loopback(Ports.free());
        Path file = directory.resolve("floor");
        ServerProcess copier = new ServerProcess(
                List.of(
                        ServerProcess.JAVA,
                        "-cp",
                        System.getProperty("java.class.path"),
                        Floor.class.getName(),
                        String.valueOf(address.getPort()),
                        file.toString()),
                directory.resolve("floor.log"));
        copier.start();
        try {
            await().atMost(Duration.ofMinutes(1)).ignoreExceptions().until(() -> send(address) > 0);
            List<Double> costs = new ArrayList<>();
            for (int round = 0; round < rounds; round++) {
                Files.delete(file);
                Machine.touchMemory(directory, 2 * ROUND_BYTES);
                costs.add(Cost.of(new Usage(List.of(copier)), CHUNK_BYTES, () -> send(address))
                        .cpuSecondsPerGigabyte());
            }
            return costs;
        } finally {
            copier.kill();
            Files.deleteIfExists(file);
        }
    }

    private static long send(InetSocketAddress address) throws IOException {
        ByteBuffer chunk = ByteBuffer.allocateDirect(CHUNK_BYTES);
        long chunks = ROUND_BYTES / CHUNK_BYTES;
        try (SocketChannel socket = SocketChannel.open(address)) {
            for (long i = 0; i < chunks; i++) {
                writeAll(chunk.clear(), socket);
            }
            socket.shutdownOutput().read(chunk.clear());
        }
        return chunks;
    }

    private static void writeAll(ByteBuffer bytes, WritableByteChannel channel) throws IOException {
        while (bytes.hasRemaining()) {
            channel.write(bytes);
        }
    }

    private static InetSocketAddress loopback(int port) {
        return new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
    }
}
