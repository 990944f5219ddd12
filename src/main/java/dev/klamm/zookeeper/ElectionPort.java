package dev.klamm.zookeeper;

import dev.klamm.zookeeper.MemberAnswer.Status;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketException;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.zookeeper.server.quorum.QuorumCnxManager;
import org.apache.zookeeper.server.quorum.QuorumPeer;
import org.apache.zookeeper.server.quorum.auth.NullQuorumAuthLearner;
import org.apache.zookeeper.server.quorum.auth.NullQuorumAuthServer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A member's election port, which also tells other members its status. It is the one port that answers while there is
 * no leader, and it has the ensemble's TLS.
 */
final class ElectionPort extends QuorumCnxManager {
    /** Sent where ZooKeeper expects the version of its protocol. A member that does not know it closes the connection. */
    static final long STATUS_REQUEST = -0x4b6c616d6dL;

    private static final Logger LOG = LoggerFactory.getLogger(ElectionPort.class);
    private static final int CONNECTING_THREADS = 20;

    private final Supplier<Status> status;
    private final BooleanSupplier admitted;

    /** Until the member is admitted to an election nobody reads the votes that reach it, so none is accepted. */
    ElectionPort(QuorumPeer peer, Supplier<Status> status, BooleanSupplier admitted) {
        super(
                peer,
                peer.getMyId(),
                peer.getView(),
                new NullQuorumAuthServer(),
                new NullQuorumAuthLearner(),
                peer.getTickTime() * peer.getSyncLimit(),
                peer.getQuorumListenOnAllIPs(),
                CONNECTING_THREADS,
                false);
        this.status = status;
        this.admitted = admitted;
    }

    @Override
    public void receiveConnection(Socket socket) {
        try {
            var input = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
            input.mark(Long.BYTES);
            if (input.readLong() == STATUS_REQUEST) {
                new DataOutputStream(socket.getOutputStream())
                        .writeUTF(status.get().toJson());
            } else if (admitted.getAsBoolean()) {
                input.reset();
                super.receiveConnection(new PeekedSocket(socket, input));
                return;
            }
        } catch (IOException | RuntimeException e) { // An exception would end the thread that accepts connections.
            LOG.debug("Dropped a connection to the election port: {}", e.toString());
        }
        try {
            socket.close();
        } catch (IOException e) {
            LOG.debug("Could not close a connection to the election port: {}", e.toString());
        }
    }

    @Override
    public void addToRecvQueue(Message vote) {
        if (admitted.getAsBoolean()) {
            super.addToRecvQueue(vote);
        }
    }

    /** Gives ZooKeeper the bytes that were read already. It has the methods that are called on an accepted socket. */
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
