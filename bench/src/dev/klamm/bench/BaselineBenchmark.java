package dev.klamm.bench;

import static dev.klamm.bench.BaselineServer.CHUNK_BYTES;
import static dev.klamm.bench.BaselineServer.SLICE_BYTES;
import static dev.klamm.bench.BaselineServer.writeAll;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.awaitility.Awaitility.await;

import dev.klamm.bench.BaselineServer.Job;
import dev.klamm.testing.ChildProcess;
import dev.klamm.testing.Ports;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Measures a {@link BaselineServer}, whose CPU seconds per GB in each round are the floor for writing and reading. */
record BaselineBenchmark(Path directory, int rounds) {
    private static final long WRITTEN_BYTES = 512 << 20;
    private static final long READ_SLICES = 4096;

    private interface Client {
        /** Returns the number of chunks or slices transferred. */
        long run(SocketChannel socket) throws IOException;
    }

    List<Double> ofWriting() throws Exception {
        return measure(Job.STORE, CHUNK_BYTES, BaselineBenchmark::write, () -> {
            Files.deleteIfExists(file());
            HostMachine.touchMemory(directory, 2 * WRITTEN_BYTES);
        });
    }

    /**
     * The file is written in appends of one batch, as a log is, since that decides the size of its page cache pages.
     */
    List<Double> ofReading() throws Exception {
        ByteBuffer batch = ByteBuffer.allocateDirect((int) ProduceShape.BATCHES.batchBytes());
        try (FileChannel file = FileChannel.open(file(), CREATE, WRITE)) {
            while (file.position() < FetchLoad.TOPIC_BYTES) {
                writeAll(batch.clear(), file);
            }
        }
        return measure(Job.SEND, SLICE_BYTES, BaselineBenchmark::read, () -> {});
    }

    private List<Double> measure(Job job, int unitBytes, Client client, BenchmarkReport.Step beforeRound)
            throws Exception {
        int port = Ports.free();
        ChildProcess server = new ChildProcess(
                List.of(
                        ChildProcess.JAVA,
                        "-cp",
                        System.getProperty("java.class.path"),
                        BaselineServer.class.getName(),
                        job.name(),
                        String.valueOf(port),
                        file().toString()),
                directory.resolve("floor.log"));
        server.start();
        try {
            await().atMost(Duration.ofMinutes(1)).ignoreExceptions().until(() -> run(client, port) > 0);
            List<Double> costs = new ArrayList<>();
            while (costs.size() < rounds) {
                beforeRound.run();
                costs.add(LoadCost.of(new ProcessUsage(List.of(server)), unitBytes, () -> run(client, port))
                        .cpuSecondsPerGigabyte());
            }
            return costs;
        } finally {
            server.kill();
            Files.deleteIfExists(file());
        }
    }

    private Path file() {
        return directory.resolve("floor");
    }

    private static long run(Client client, int port) throws IOException {
        try (SocketChannel socket = SocketChannel.open(BaselineServer.loopback(port))) {
            return client.run(socket);
        }
    }

    private static long write(SocketChannel socket) throws IOException {
        ByteBuffer chunk = ByteBuffer.allocateDirect(CHUNK_BYTES);
        long chunks = WRITTEN_BYTES / CHUNK_BYTES;
        for (long i = 0; i < chunks; i++) {
            writeAll(chunk.clear(), socket);
        }
        socket.shutdownOutput().read(chunk.clear());
        return chunks;
    }

    private static long read(SocketChannel socket) throws IOException {
        ByteBuffer slice = ByteBuffer.allocateDirect(SLICE_BYTES);
        for (long i = 0; i < READ_SLICES; i++) {
            writeAll(slice.clear().limit(1), socket);
            for (slice.clear(); slice.hasRemaining(); ) {
                if (socket.read(slice) < 0) {
                    throw new EOFException("The floor's server closed the connection.");
                }
            }
        }
        return READ_SLICES;
    }
}
