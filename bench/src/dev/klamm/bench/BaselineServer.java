package dev.klamm.bench;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.Path;

/** A process that does nothing but move bytes between a socket and a file, for one connection at a time. */
public final class BaselineServer {
    enum Job {
        /** Writes what a connection sends to the file, and then closes the connection. */
        STORE,
        /** Responds to each byte with the file's next slice, and wraps around at the end. */
        SEND
    }

    static final int CHUNK_BYTES = 64 << 10;
    static final int SLICE_BYTES = 1 << 20;

    private BaselineServer() {}

    /** Takes a job, a port and a file. */
    public static void main(String[] arguments) throws IOException {
        Job job = Job.valueOf(arguments[0]);
        Path file = Path.of(arguments[2]);
        try (ServerSocketChannel server = ServerSocketChannel.open().bind(loopback(Integer.parseInt(arguments[1])))) {
            while (true) {
                try (SocketChannel socket = server.accept()) {
                    switch (job) {
                        case STORE -> store(socket, file);
                        case SEND -> send(file, socket);
                    }
                }
            }
        }
    }

    static InetSocketAddress loopback(int port) {
        return new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
    }

    static void writeAll(ByteBuffer bytes, WritableByteChannel channel) throws IOException {
        while (bytes.hasRemaining()) {
            channel.write(bytes);
        }
    }

    private static void store(SocketChannel socket, Path path) throws IOException {
        ByteBuffer buffer = ByteBuffer.allocateDirect(CHUNK_BYTES);
        try (FileChannel file = FileChannel.open(path, CREATE, WRITE)) {
            while (socket.read(buffer.clear()) >= 0) {
                writeAll(buffer.flip(), file);
            }
        }
    }

    private static void send(Path path, SocketChannel socket) throws IOException {
        ByteBuffer request = ByteBuffer.allocateDirect(1);
        try (FileChannel file = FileChannel.open(path)) {
            long slices = file.size() / SLICE_BYTES;
            for (long turn = 0; socket.read(request.clear()) >= 0; turn++) {
                long position = turn % slices * SLICE_BYTES;
                for (long sent = 0; sent < SLICE_BYTES; ) {
                    sent += file.transferTo(position + sent, SLICE_BYTES - sent, socket);
                }
            }
        }
    }
}
