package dev.klamm.zookeeper;

import java.io.IOException;
import java.net.Socket;
import java.util.ArrayDeque;
import java.util.Deque;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The connections to one port of a member whose callers have yet to log in. Each has a thread, so their number is
 * bounded. A member logs in within two round trips, so it is the oldest that makes room. Any thread may use it.
 */
final class UnprovedSockets {
    static final int MAX = 100;

    private static final Logger LOG = LoggerFactory.getLogger(UnprovedSockets.class);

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
        try {
            oldest.close();
        } catch (IOException e) {
            LOG.debug("Could not close a connection that has not logged in: {}", e.toString());
        }
    }

    synchronized void remove(Socket socket) {
        sockets.remove(socket);
    }
}
