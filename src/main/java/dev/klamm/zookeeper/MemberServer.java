package dev.klamm.zookeeper;

import dev.klamm.config.EnsembleMember;
import java.io.IOException;
import java.lang.reflect.Method;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.zookeeper.common.X509Util;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZKDatabase;
import org.apache.zookeeper.server.ZooKeeperServer;
import org.apache.zookeeper.server.persistence.FileTxnSnapLog;
import org.apache.zookeeper.server.quorum.Election;
import org.apache.zookeeper.server.quorum.FastLeaderElection;
import org.apache.zookeeper.server.quorum.QuorumPeer;
import org.apache.zookeeper.server.quorum.QuorumPeer.QuorumServer;
import org.apache.zookeeper.server.quorum.flexible.QuorumMaj;

/** One member of an embedded ensemble, tuned so that the loss of its leader delays a broker's failover little. */
final class MemberServer implements EmbeddedZooKeeper.Server {
    /** Members give up on a silent leader before brokers give up on a silent controller, which may be that process. */
    private static final int SILENCE_LIMIT_MS = 2000;
    /** How long a member may take to fetch the leader's state. */
    private static final int CATCH_UP_LIMIT_MS = 10_000;

    private static final int STOP_TIMEOUT_MS = 5000;
    private static final int FAST_LEADER_ELECTION = 3;

    private final QuorumPeer peer;
    private final ServerCnxnFactory port;

    private MemberServer(QuorumPeer peer, ServerCnxnFactory port) {
        this.peer = peer;
        this.port = port;
    }

    static MemberServer start(
            FileTxnSnapLog files, ServerCnxnFactory port, EnsembleMember self, List<EnsembleMember> ensemble)
            throws IOException {
        ClientPort.requireFree(new InetSocketAddress(self.host(), self.quorumPort()));
        ClientPort.requireFree(new InetSocketAddress(self.host(), self.electionPort()));
        Map<Long, QuorumServer> voters = new HashMap<>();
        for (EnsembleMember member : ensemble) {
            voters.put(
                    (long) member.brokerId(),
                    new QuorumServer(
                            member.brokerId(),
                            new InetSocketAddress(member.host(), member.quorumPort()),
                            new InetSocketAddress(member.host(), member.electionPort())));
        }
        // The admin server needs Jetty, and a port that nobody asked for.
        System.setProperty("zookeeper.admin.enableServer", "false");
        var peer = new QuorumPeer() {
            @Override
            protected Election createElectionAlgorithm(int type) {
                Election election = super.createElectionAlgorithm(type);
                if (voters.size() == 3) {
                    Ballots.install((FastLeaderElection) election, self.brokerId());
                }
                return election;
            }
        };
        peer.setMyid(self.brokerId());
        peer.setTxnFactory(files);
        peer.setZKDatabase(new ZKDatabase(files));
        if (port.isSecure()) {
            peer.setSecureCnxnFactory(port);
            peer.setSslQuorum(true);
            followCertificates(peer);
        } else {
            peer.setCnxnFactory(port);
        }
        peer.setElectionType(FAST_LEADER_ELECTION);
        peer.setTickTime(EmbeddedZooKeeper.TICK_MS);
        peer.setSyncLimit(SILENCE_LIMIT_MS / EmbeddedZooKeeper.TICK_MS);
        peer.setInitLimit(CATCH_UP_LIMIT_MS / EmbeddedZooKeeper.TICK_MS);
        peer.setMinSessionTimeout(EmbeddedZooKeeper.MIN_SESSION_TIMEOUT_MS);
        peer.setMaxSessionTimeout(EmbeddedZooKeeper.MAX_SESSION_TIMEOUT_MS);
        peer.setMultiAddressEnabled(false);
        peer.setQuorumVerifier(new QuorumMaj(voters), false);
        peer.initConfigInZKDatabase();
        peer.initialize();
        peer.start();
        return new MemberServer(peer, port);
    }

    /** Outside its own package, ZooKeeper offers this only to a server that reads a file of settings. */
    private static void followCertificates(QuorumPeer peer) throws IOException {
        try {
            Method stores = QuorumPeer.class.getDeclaredMethod("getX509Util");
            stores.setAccessible(true);
            ((X509Util) stores.invoke(peer)).enableCertFileReloading();
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("This version of ZooKeeper reloads certificates in another way.", e);
        }
    }

    @Override
    public boolean isServing() {
        // A new leader runs a moment before its port knows it, and a client that is refused pauses for 100 ms.
        ZooKeeperServer server = port.getZooKeeperServer();
        return server != null && server.isRunning();
    }

    @Override
    public void stop() {
        peer.shutdown();
        try {
            peer.join(STOP_TIMEOUT_MS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
