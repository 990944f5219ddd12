package dev.klamm.zookeeper.server;

import java.net.Socket;
import java.util.ArrayDeque;
import java.util.Deque;
import org.apache.zookeeper.common.IOUtils;

/**
 * The unauthenticated connections to one port of a member. Each has a thread, so their number is bounded. A member logs
 * in within two round trips, so the oldest connection is closed to make room. Any thread may use it.
 */
final class UnauthenticatedSockets {
    static final int MAX = 100;

    private final Deque<Socket> sockets = new ArrayDeque<>();

    void add(Socket socket) {
        Socket oldest;
        synchronized (this) {
            sockets.addLast(socket);
            if (sockets.size() <= MAX) {
                return;
            }
            oldest = sockets.removeFirst();
        }
        IOUtils.closeStream(oldest);
    }

    synchronized void remove(Socket socket) {
        sockets.remove(socket);
    }
}
