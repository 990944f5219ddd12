package dev.klamm.zookeeper;

import dev.klamm.loop.FaultLog;
import dev.klamm.zookeeper.auth.ClientLogin;
import dev.klamm.zookeeper.server.EmbeddedZooKeeper;
import java.lang.reflect.Field;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.apache.zookeeper.client.HostProvider;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Chooses the server for each connection attempt, on the send thread of ZooKeeper's client.
 *
 * <p>A broker prefers its embedded server: that server cannot freeze while the broker runs, and the broker sees
 * directly when it serves again after an election.
 */
final class ServerChooser implements HostProvider {
    private static final Logger LOG = LoggerFactory.getLogger(ServerChooser.class);

    /** How long the broker's own server may be out of the quorum before another is tried. */
    private static final long OWN_SERVER_TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(3);

    private static final String FAULT_KEY = "connection";
    private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

    /** ZooKeeper's client pauses this long between attempts in plaintext, but not at all under TLS. */
    private static final long MIN_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private volatile List<InetSocketAddress> servers;
    private final @Nullable EmbeddedZooKeeper embeddedServer;
    private final ClientLogin login;
    private final BooleanSupplier closed;
    /** Shared by the handles of one session, since an outage may outlast a handle. */
    private final FaultLog faults;

    private int attempts;
    private long lastAttemptNanos = System.nanoTime() - MIN_PAUSE_NANOS;

    ServerChooser(
            List<InetSocketAddress> servers,
            @Nullable EmbeddedZooKeeper embeddedServer,
            ClientLogin login,
            BooleanSupplier closed,
            FaultLog faults) {
        this.faults = faults;
        this.servers = shuffled(servers);
        this.embeddedServer = embeddedServer;
        this.login = login;
        this.closed = closed;
    }

    @Override
    public int size() {
        return servers.size();
    }

    @Override
    public InetSocketAddress next(long spinDelayMs) {
        // Reported on every attempt. The FaultLog stays silent unless the attempts go on for some time.
        faults.warn(FAULT_KEY, "Cannot reach ZooKeeper at {}, and will keep trying.", servers);
        skipRandomPause();
        LockSupport.parkNanos(lastAttemptNanos + MIN_PAUSE_NANOS - System.nanoTime());
        lastAttemptNanos = System.nanoTime();
        InetSocketAddress server = choose();
        // If the handshake failed, an unresolved address makes the client fail at once and call this method again.
        return login.prepareFor(server)
                ? server
                : InetSocketAddress.createUnresolved(server.getHostString(), server.getPort());
    }

    @Override
    public void onConnected() {
        faults.ended(FAULT_KEY, "ZooKeeper can be reached again.");
    }

    @Override
    public boolean updateServerList(Collection<InetSocketAddress> addresses, InetSocketAddress current) {
        servers = shuffled(addresses);
        return false;
    }

    private static List<InetSocketAddress> shuffled(Collection<InetSocketAddress> addresses) {
        List<InetSocketAddress> shuffled = new ArrayList<>(addresses);
        Collections.shuffle(shuffled);
        return shuffled;
    }

    private InetSocketAddress choose() {
        if (embeddedServer != null && awaitServing(embeddedServer)) {
            return embeddedServer.address();
        }
        List<InetSocketAddress> known = servers;
        InetSocketAddress server = known.get(Math.floorMod(attempts++, known.size()));
        // Resolved anew each time, since a server may come back at another address.
        return new InetSocketAddress(server.getHostString(), server.getPort());
    }

    private boolean awaitServing(EmbeddedZooKeeper server) {
        long startNanos = System.nanoTime();
        while (!server.isServing() && !closed.getAsBoolean()) {
            if (System.nanoTime() - startNanos > OWN_SERVER_TIMEOUT_NANOS) {
                return false;
            }
            LockSupport.parkNanos(POLL_NANOS);
        }
        return true;
    }

    /**
     * Before every connection but its first, the client sleeps for up to a second, so that thousands of clients do not
     * reconnect at once. That alone would use up a failover's time, and no setting turns it off. The client still waits
     * 100 ms after each failure.
     */
    private static void skipRandomPause() {
        Thread sender = Thread.currentThread();
        try {
            Field isFirstConnect = sender.getClass().getDeclaredField("isFirstConnect");
            isFirstConnect.setAccessible(true);
            isFirstConnect.setBoolean(sender, true);
        } catch (ReflectiveOperationException e) {
            LOG.warn("Reconnecting to ZooKeeper may take a second longer: {}", e.toString());
        }
    }
}
