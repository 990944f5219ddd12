package dev.klamm.testing;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** Ports for servers whose addresses must be known before they start. */
public final class Ports {
    private static final int COUNT = 10_000;

    /**
     * Below the ephemeral port range, where an outgoing connection could take a port before its server binds it.
     * Likewise, each of the two processes that run the tests has a range of its own.
     */
    private static final int FIRST = 12_000 + Integer.getInteger("klamm.test.fork", 0) % 2 * COUNT;

    private static final AtomicInteger NEXT = new AtomicInteger(new Random().nextInt(COUNT));

    private Ports() {}

    public static int free() {
        for (int attempt = 0; attempt < COUNT; attempt++) {
            int port = FIRST + NEXT.getAndIncrement() % COUNT;
            if (isFree(port)) {
                return port;
            }
        }
        throw new IllegalStateException("No port is free.");
    }

    public static List<Integer> free(int count) {
        return Stream.generate(Ports::free).limit(count).toList();
    }

    private static boolean isFree(int port) {
        try (var probe = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            return probe.isBound();
        } catch (IOException e) {
            return false;
        }
    }
}
