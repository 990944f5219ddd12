package dev.klamm.zookeeper.server;

import dev.klamm.config.EnsembleMember;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Optional;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;

/** One member of an embedded ensemble, tuned so that the loss of its leader delays a broker's failover little. */
record MemberServer(MemberPeer peer, ServerCnxnFactory port) implements EmbeddedZooKeeper.Server {
    /** Longer than the brokers' own timeout, since ZooKeeper also counts a slow fsync and its own pauses as silence. */
    private static final int SILENCE_LIMIT_MS = 2000;
    /** How long a member may take to fetch the leader's state. */
    private static final int CATCH_UP_LIMIT_MS = 10_000;

    private static final int STOP_TIMEOUT_MS = 5000;
    private static final int INTERRUPT_EVERY_MS = 1000;
    private static final int FAST_LEADER_ELECTION = 3;

    static MemberServer start(MemberPeer peer, ServerCnxnFactory port) throws IOException {
        EnsembleMember self = peer.view().self();
        ClientPort.requireFree(new InetSocketAddress(self.host(), self.quorumPort()));
        ClientPort.requireFree(new InetSocketAddress(self.host(), self.electionPort()));
        if (port.isSecure()) {
            peer.setSecureCnxnFactory(port);
            peer.setSslQuorum(true);
        } else {
            peer.setCnxnFactory(port);
        }
        peer.setElectionType(FAST_LEADER_ELECTION);
        peer.setTickTime(EmbeddedZooKeeper.TICK_MS);
        peer.setSyncLimit(SILENCE_LIMIT_MS / EmbeddedZooKeeper.TICK_MS);
        peer.setInitLimit(CATCH_UP_LIMIT_MS / EmbeddedZooKeeper.TICK_MS);
        peer.setMinSessionTimeout(EmbeddedZooKeeper.MIN_SESSION_TIMEOUT_MS);
        peer.setMaxSessionTimeout(EmbeddedZooKeeper.MAX_SESSION_TIMEOUT_MS);
        peer.initConfigInZKDatabase();
        peer.initialize();
        try {
            peer.start();
        } catch (RuntimeException unloadable) {
            peer.shutdown();
            throw unloadable;
        }
        peer.secretRotation().start();
        return new MemberServer(peer, port);
    }

    @Override
    public boolean isServing() {
        // Asks the port, not the peer: a new leader runs a moment before its port has it, and a client that connects in
        // between is refused and pauses for 100 ms.
        ZooKeeperServer server = port.getZooKeeperServer();
        return server != null && server.isRunning();
    }

    @Override
    public Optional<String> warning() {
        return peer.secretRotation().warning().or(this::whyItHasNoVote);
    }

    @Override
    public Optional<String> whyNotReady() {
        return peer.hasServed() ? Optional.empty() : whyItHasNoVote().or(() -> Optional.of("has not caught up yet"));
    }

    @Override
    public void onStoresRenewed() {
        peer.forgetStores();
    }

    @Override
    public void stop() {
        peer.secretRotation().stop();
        peer.shutdown();
        try {
            awaitPeer();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        // A port stays bound until the thread that accepts on it has woken.
        EnsembleMember self = peer.view().self();
        ClientPort.awaitClosed(new InetSocketAddress(self.host(), self.quorumPort()));
        ClientPort.awaitClosed(new InetSocketAddress(self.host(), self.electionPort()));
    }

    /** A peer that was just becoming the leader can miss its shutdown, and waits for followers on its quorum port. */
    private void awaitPeer() throws InterruptedException {
        for (int waitedMs = 0; waitedMs < STOP_TIMEOUT_MS && peer.isAlive(); waitedMs += INTERRUPT_EVERY_MS) {
            peer.join(INTERRUPT_EVERY_MS);
            peer.interrupt();
        }
    }

    private Optional<String> whyItHasNoVote() {
        EnsembleView view = peer.view();
        if (view.isMember()) {
            return Optional.empty();
        }
        return Optional.of(
                view.membership().hasReplaced(view.self())
                        ? "takes no part, since another server has its id now. Stop that broker."
                        : "has no vote, since the members are "
                                + view.membership().ids() + ". Run klamm zookeeper add " + view.self()
                                + ", or take it out of zookeeper.embedded.servers and restart that broker.");
    }
}
