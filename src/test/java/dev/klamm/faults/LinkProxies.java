package dev.klamm.faults;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.klamm.testing.Ports;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BiPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Proxies on loopback through which brokers reach each other. A cut link is silent in both directions, and like TCP it
 * delivers what it held back once it is restored. The calling broker is the first number in the client id.
 */
final class LinkProxies implements AutoCloseable {
    private static final Pattern NUMBER = Pattern.compile("\\d+");
    private static final int CLIENT_ID_AT = 8;

    private interface Task {
        void run() throws IOException, InterruptedException;
    }

    private final Set<Closeable> open = ConcurrentHashMap.newKeySet();
    private final Set<String> unknownClientIds = ConcurrentHashMap.newKeySet();
    private BiPredicate<Integer, Integer> isCut = (caller, callee) -> false;
    private long bytesPerSecond = Long.MAX_VALUE;
    private long busyUntilNanos = System.nanoTime();

    /** Returns the port that the broker should advertise in place of its own. */
    int proxy(int brokerId, int brokerPort) throws IOException {
        ServerSocket server = new ServerSocket(Ports.free(), 50, InetAddress.getLoopbackAddress());
        spawn(server, () -> {
            while (!server.isClosed()) {
                Socket caller = server.accept();
                spawn(caller, () -> relay(caller, brokerId, brokerPort));
            }
        });
        return server.getLocalPort();
    }

    void cut(int oneBroker, int otherBroker) {
        Set<Integer> both = Set.of(oneBroker, otherBroker);
        cut((caller, callee) -> both.contains(caller) && both.contains(callee));
    }

    /** The connections that others open to this broker go on working. */
    void cutCallsFrom(int brokerId) {
        cut((caller, callee) -> caller == brokerId);
    }

    /** All connections share this rate. */
    synchronized void limitTo(long bytesPerSecond) {
        this.bytesPerSecond = bytesPerSecond;
    }

    synchronized void restore() {
        isCut = (caller, callee) -> false;
        notifyAll();
    }

    @Override
    public void close() throws IOException {
        restore();
        for (Closeable each : open) {
            each.close();
        }
    }

    private synchronized void cut(BiPredicate<Integer, Integer> callerAndCallee) {
        if (!unknownClientIds.isEmpty()) {
            throw new IllegalStateException("A cut would leak: these client ids name no broker: " + unknownClientIds);
        }
        isCut = callerAndCallee;
    }

    private void relay(Socket caller, int calleeId, int calleePort) throws IOException, InterruptedException {
        try (Socket callee = new Socket(InetAddress.getLoopbackAddress(), calleePort)) {
            caller.setTcpNoDelay(true);
            callee.setTcpNoDelay(true);
            DataInputStream requests = new DataInputStream(caller.getInputStream());
            byte[] first = new byte[requests.readInt()];
            requests.readFully(first);
            int callerId = callerOf(first);
            spawn(caller, () -> pump(callee, caller, callerId, calleeId));
            awaitRestored(callerId, calleeId);
            DataOutputStream forward = new DataOutputStream(callee.getOutputStream());
            forward.writeInt(first.length);
            forward.write(first);
            pump(caller, callee, callerId, calleeId);
        }
    }

    private void pump(Socket from, Socket to, int callerId, int calleeId) throws IOException, InterruptedException {
        InputStream in = from.getInputStream();
        byte[] buffer = new byte[64 << 10];
        while (true) {
            int read = in.read(buffer);
            awaitRestored(callerId, calleeId);
            if (read < 0) {
                return;
            }
            TimeUnit.NANOSECONDS.sleep(reserveNanos(read));
            to.getOutputStream().write(buffer, 0, read);
        }
    }

    /** How long these bytes take to cross, behind those that are crossing already. */
    private synchronized long reserveNanos(int bytes) {
        long nowNanos = System.nanoTime();
        long waitNanos = Math.max(0, busyUntilNanos - nowNanos) + TimeUnit.SECONDS.toNanos(bytes) / bytesPerSecond;
        busyUntilNanos = nowNanos + waitNanos;
        return waitNanos;
    }

    private synchronized void awaitRestored(int callerId, int calleeId) throws InterruptedException {
        while (callerId != calleeId && isCut.test(callerId, calleeId)) {
            wait();
        }
    }

    private int callerOf(byte[] request) {
        int length = Math.max(0, ByteBuffer.wrap(request).getShort(CLIENT_ID_AT));
        String clientId = new String(request, CLIENT_ID_AT + Short.BYTES, length, UTF_8);
        Matcher number = NUMBER.matcher(clientId);
        if (number.find()) {
            return Integer.parseInt(number.group());
        }
        unknownClientIds.add(clientId);
        return -1;
    }

    /** Runs the task on a thread of its own, and closes the socket when it ends. */
    private void spawn(Closeable socket, Task task) {
        open.add(socket);
        Thread thread = new Thread(
                () -> {
                    try (socket) {
                        task.run();
                    } catch (IOException | InterruptedException ended) {
                        // One side has gone. Closing the socket tells the other.
                    } finally {
                        open.remove(socket);
                    }
                },
                "link");
        thread.setDaemon(true);
        thread.start();
    }
}
