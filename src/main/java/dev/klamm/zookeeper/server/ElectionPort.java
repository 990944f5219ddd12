package dev.klamm.zookeeper.server;

import dev.klamm.config.EnsembleMember;
import dev.klamm.zookeeper.auth.SecretHandshake;
import dev.klamm.zookeeper.auth.SecretHandshake.Agreement;
import dev.klamm.zookeeper.auth.SecretHandshake.Port;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketException;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.apache.zookeeper.common.IOUtils;
import org.apache.zookeeper.server.quorum.MultipleAddresses;
import org.apache.zookeeper.server.quorum.QuorumCnxManager;
import org.apache.zookeeper.server.quorum.QuorumPeer;
import org.apache.zookeeper.server.quorum.auth.QuorumAuthLearner;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A member's election port, which also tells other members its status. It is the one port that answers while there is
 * no leader, and it has the ensemble's TLS.
 */
final class ElectionPort extends QuorumCnxManager {
    private static final Logger LOG = LoggerFactory.getLogger(ElectionPort.class);
    private static final int CONNECTING_THREADS = 20;

    /** The member being called. ZooKeeper does not pass it to the authenticator, but runs that on the same thread. */
    private static final ThreadLocal<MemberLogin.Callee> CURRENT_CALLEE = new ThreadLocal<>();

    private final EnsembleView view;
    private final MemberLogin login;
    private final Function<Agreement, String> statusResponder;
    private final BooleanSupplier takesPartInElections;
    private final UnauthenticatedSockets unauthenticated = new UnauthenticatedSockets();

    /** Votes are dropped while the member takes no part in elections, since nothing reads them then. */
    ElectionPort(
            QuorumPeer peer,
            EnsembleView view,
            MemberLogin login,
            Function<Agreement, String> statusResponder,
            BooleanSupplier takesPartInElections) {
        super(
                peer,
                peer.getMyId(),
                peer.getView(),
                login.at(Port.ELECTION),
                new Caller(login),
                peer.getTickTime() * peer.getSyncLimit(),
                peer.getQuorumListenOnAllIPs(),
                CONNECTING_THREADS,
                false);
        this.view = view;
        this.login = login;
        this.statusResponder = statusResponder;
        this.takesPartInElections = takesPartInElections;
    }

    @Override
    public void initiateConnection(MultipleAddresses address, Long memberId) {
        Optional<EnsembleMember> member = view.membership().member(memberId.intValue());
        if (member.isEmpty()) {
            return;
        }
        try {
            CURRENT_CALLEE.set(login.prepareCall(member.get()));
            super.initiateConnection(address, memberId);
        } catch (IOException e) {
            LOG.debug("Could not call member {}: {}", memberId, e.toString());
        } finally {
            CURRENT_CALLEE.remove();
        }
    }

    /** ZooKeeper calls this on its accept thread, which a silent caller would block. So each socket gets a thread. */
    @Override
    public void receiveConnection(Socket socket) {
        unauthenticated.add(socket);
        var thread = new Thread(
                () -> {
                    receive(socket);
                    unauthenticated.remove(socket);
                },
                "klamm-zookeeper-election-login");
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public void addToRecvQueue(Message vote) {
        if (takesPartInElections.getAsBoolean()) {
            super.addToRecvQueue(vote);
        }
    }

    /**
     * A connection that starts with a handshake is a status request. An election connection has its handshake later.
     */
    private void receive(Socket socket) {
        try {
            var input = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
            if (SecretHandshake.comesNext(input)) {
                Agreement agreement = login.answerHandshake(socket, Port.ELECTION, input);
                new DataOutputStream(socket.getOutputStream()).writeUTF(statusResponder.apply(agreement));
            } else if (takesPartInElections.getAsBoolean()) {
                super.receiveConnection(new PeekedSocket(socket, input));
                return;
            }
        } catch (IOException | RuntimeException e) { // An uncaught exception would be fatal to the server.
            LOG.debug("Dropped a connection to the election port: {}", e.toString());
        }
        IOUtils.closeStream(socket);
    }

    private record Caller(MemberLogin login) implements QuorumAuthLearner {
        @Override
        public void authenticate(Socket socket, String host) throws IOException {
            login.call(socket, Port.ELECTION, CURRENT_CALLEE.get());
        }

        @Override
        public void shutdown() {}
    }

    /** Replays the peeked bytes to ZooKeeper. Overrides only the methods that ZooKeeper calls on an accepted socket. */
    private static final class PeekedSocket extends Socket {
        private final Socket socket;
        private final InputStream input;

        PeekedSocket(Socket socket, InputStream input) {
            this.socket = socket;
            this.input = input;
        }

        @Override
        public InputStream getInputStream() {
            return input;
        }

        @Override
        public OutputStream getOutputStream() throws IOException {
            return socket.getOutputStream();
        }

        @Override
        public SocketAddress getRemoteSocketAddress() {
            return socket.getRemoteSocketAddress();
        }

        @Override
        public synchronized int getSoTimeout() throws SocketException {
            return socket.getSoTimeout();
        }

        @Override
        public synchronized void setSoTimeout(int timeoutMs) throws SocketException {
            socket.setSoTimeout(timeoutMs);
        }

        @Override
        public boolean isClosed() {
            return socket.isClosed();
        }

        @Override
        public synchronized void close() throws IOException {
            socket.close();
        }
    }
}
