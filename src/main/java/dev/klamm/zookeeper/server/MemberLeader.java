package dev.klamm.zookeeper.server;

import dev.klamm.zookeeper.auth.SecretHandshake.Port;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.Socket;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.zookeeper.common.IOUtils;
import org.apache.zookeeper.server.quorum.Leader;
import org.apache.zookeeper.server.quorum.LeaderZooKeeperServer;
import org.apache.zookeeper.server.quorum.LearnerHandler;
import org.apache.zookeeper.server.quorum.QuorumPeer;
import org.apache.zookeeper.server.quorum.auth.QuorumAuthServer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * ZooKeeper's leader, whose followers log in on the thread of their own connection. ZooKeeper would have them do it on
 * the one thread that accepts connections, where a silent caller keeps all followers out.
 */
final class MemberLeader extends Leader {
    private static final Logger LOG = LoggerFactory.getLogger(MemberLeader.class);

    private final QuorumAuthServer login;
    private final UnauthenticatedSockets unauthenticated = new UnauthenticatedSockets();
    /** The input stream of each connection whose thread has yet to start. */
    private final Map<Socket, DataInputStream> inputs = new ConcurrentHashMap<>();

    MemberLeader(QuorumPeer peer, LeaderZooKeeperServer server, MemberLogin login) throws IOException {
        super(peer, server);
        this.login = login.at(Port.QUORUM);
    }

    /** This runs on ZooKeeper's accept thread, so it only records the connection. */
    @Override
    public QuorumAuthServer getQuorumAuthServer() {
        return new QuorumAuthServer() {
            @Override
            public void authenticate(Socket socket, DataInputStream input) {
                inputs.put(socket, input);
                unauthenticated.add(socket);
            }

            @Override
            public void shutdown() {}
        };
    }

    /**
     * A connection's thread calls this before it reads a byte. An exception would be fatal to the server, so a refusal
     * closes the input, with what is buffered in it, and the first read ends the connection.
     */
    @Override
    public void addLearnerHandler(LearnerHandler handler) {
        super.addLearnerHandler(handler); // So that the leader's shutdown closes it. It counts toward no quorum yet.
        Socket socket = handler.getSocket();
        DataInputStream input = Objects.requireNonNull(inputs.remove(socket));
        try {
            login.authenticate(socket, input);
        } catch (IOException refused) {
            LOG.debug("Dropped a connection to the quorum port: {}", refused.toString());
            IOUtils.closeStream(input);
        } finally {
            unauthenticated.remove(socket);
        }
    }
}
