package dev.klamm.zookeeper;

import dev.klamm.config.EnsembleMember;
import dev.klamm.zookeeper.Handshake.Port;
import dev.klamm.zookeeper.Handshake.RefusedException;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.util.OptionalInt;
import org.apache.zookeeper.server.quorum.auth.QuorumAuthServer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Authenticates the connections over which members vote and replicate. Two members that share no secret but {@link
 * Secret#NONE} make no handshake on these, since a member of Klamm 0.1 knows none. It blocks, on any thread.
 */
final class MemberLogin {
    private static final Logger LOG = LoggerFactory.getLogger(MemberLogin.class);

    /** How long a caller may be silent. One that makes no handshake may have nothing to say yet, and then waits this long. */
    private static final int TIMEOUT_MS = 1000;

    private final int ownId;
    private final Keyring keyring;
    private final StatusClient statusClient;

    MemberLogin(int ownId, Keyring keyring, StatusClient statusClient) {
        this.ownId = ownId;
        this.keyring = keyring;
        this.statusClient = statusClient;
    }

    /** Whether a connection to the member begins with a handshake. While this one is open, it has to ask the other. */
    boolean needsHandshake(EnsembleMember other) throws IOException {
        if (keyring.hasNoSecret()) {
            return false;
        }
        return !keyring.isOpen()
                || statusClient
                        .greet(other, keyring.shared())
                        .filter(reply -> !reply.secret().isNone())
                        .isPresent();
    }

    /** Throws unless the connection to the member may be used. */
    void call(Socket socket, Port port, EnsembleMember other, boolean withHandshake) throws IOException {
        Secret proved = withHandshake
                ? Handshake.call(socket, port, OptionalInt.of(other.brokerId()), keyring.shared())
                        .map(Handshake.Agreement::secret)
                        .orElseThrow(() -> new IOException("Member " + other.brokerId() + " proves no secret."))
                : Secret.NONE;
        admit(socket, proved);
    }

    /** Throws unless the caller's connection may be used. */
    QuorumAuthServer at(Port port) {
        return new QuorumAuthServer() {
            @Override
            public void authenticate(Socket socket, DataInputStream input) throws IOException {
                int usualTimeoutMs = socket.getSoTimeout();
                socket.setSoTimeout(TIMEOUT_MS);
                answer(socket, port, input);
                socket.setSoTimeout(usualTimeoutMs);
            }

            @Override
            public void shutdown() {}
        };
    }

    private void answer(Socket socket, Port port, DataInputStream input) throws IOException {
        if (!keyring.hasNoSecret()) {
            admit(
                    socket,
                    offersHandshake(input)
                            ? Handshake.answer(input, socket.getOutputStream(), port, ownId, keyring)
                                    .secret()
                            : Secret.NONE);
        }
    }

    /** A member that makes no handshake may have nothing to say yet, or may have hung up to be called back. */
    private static boolean offersHandshake(DataInputStream input) throws IOException {
        try {
            return Handshake.comesNext(input);
        } catch (SocketTimeoutException | EOFException silent) {
            return false;
        }
    }

    private void admit(Socket socket, Secret proved) throws RefusedException {
        if (!keyring.admit(proved, socket::isClosed, () -> close(socket))) {
            throw new RefusedException("The other side has not proved the ensemble's secret.");
        }
    }

    private static void close(Socket socket) {
        try {
            socket.close();
        } catch (IOException e) {
            LOG.debug("Could not close a connection between members: {}", e.toString());
        }
    }
}
