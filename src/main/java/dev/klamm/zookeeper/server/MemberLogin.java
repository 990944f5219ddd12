package dev.klamm.zookeeper.server;

import dev.klamm.config.EnsembleMember;
import dev.klamm.loop.FaultLog;
import dev.klamm.zookeeper.auth.ClientLogin;
import dev.klamm.zookeeper.auth.Keyring;
import dev.klamm.zookeeper.auth.Secret;
import dev.klamm.zookeeper.auth.SecretHandshake;
import dev.klamm.zookeeper.auth.SecretHandshake.Agreement;
import dev.klamm.zookeeper.auth.SecretHandshake.Port;
import dev.klamm.zookeeper.auth.SecretHandshake.RefusedException;
import dev.klamm.zookeeper.server.MemberStatusResult.Status;
import dev.klamm.zookeeper.server.MemberStatusResult.Unreachable;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import org.apache.zookeeper.common.IOUtils;
import org.apache.zookeeper.server.quorum.auth.QuorumAuthServer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Authenticates the election and quorum connections between members. Two members that share only {@link Secret#NONE}
 * skip the handshake on these, since Klamm 0.1 has none. It blocks, on any thread.
 */
final class MemberLogin {
    private static final Logger LOG = LoggerFactory.getLogger(MemberLogin.class);

    /** How long to wait for a caller's bytes. One that stays silent this long is taken to offer no handshake. */
    private static final int TIMEOUT_MS = 1000;

    /** A member that is about to be called, and whether that connection begins with a handshake. */
    record Callee(EnsembleMember member, boolean withHandshake) {}

    private final int ownId;
    private final Keyring keyring;
    private final MemberStatusClient statusClient;
    private final FaultLog faults = new FaultLog(LOG);

    /** The winner of the last election that this member lost. Only the peer's thread uses this and the next field. */
    private @Nullable Callee electedLeader;

    /** The last connection to a leader on which this member has logged in. */
    private @Nullable Socket leaderSocket;

    MemberLogin(int ownId, Keyring keyring, MemberStatusClient statusClient) {
        this.ownId = ownId;
        this.keyring = keyring;
        this.statusClient = statusClient;
    }

    /** Asks for the member's status, and logs it if the two share no secret. */
    MemberStatusResult ask(EnsembleMember other) throws InterruptedException {
        MemberStatusResult result = statusClient.ask(other, keyring.shared());
        if (result instanceof Unreachable unreachable && unreachable.hasOtherSecret()) {
            faults.error(
                    other,
                    "Members {} and {} of the embedded ZooKeeper have different secrets. {}",
                    ownId,
                    other.brokerId(),
                    ClientLogin.FIX);
        } else if (result instanceof Status) {
            faults.ended(other, "Member {} of the embedded ZooKeeper has this one's secret.", other.brokerId());
        }
        return result;
    }

    /** Does {@link #ask} for the winner of an election, and prepares {@link #logInToLeader}. */
    MemberStatusResult askLeader(EnsembleMember elected) throws InterruptedException {
        MemberStatusResult result = ask(elected);
        try {
            electedLeader = result instanceof Status ? prepareCall(elected) : new Callee(elected, false);
            return result;
        } catch (IOException e) {
            return new Unreachable(e.toString());
        }
    }

    /** Logs in once on each connection. The follower gives up on an exception, and a new election begins. */
    void logInToLeader(@Nullable Socket socket) {
        if (socket == null || socket.equals(leaderSocket)) {
            return;
        }
        leaderSocket = socket;
        try {
            call(socket, Port.QUORUM, Objects.requireNonNull(electedLeader));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /**
     * Decides whether to begin with a handshake. While {@link Keyring#acceptsUnauthenticated}, that takes a status
     * request.
     */
    Callee prepareCall(EnsembleMember other) throws IOException {
        if (keyring.hasNoSecret() || !keyring.acceptsUnauthenticated()) {
            return new Callee(other, !keyring.hasNoSecret());
        }
        Optional<MemberStatusResponse> reply = statusClient.requestStatus(other, keyring.shared());
        return new Callee(other, reply.isPresent() && !reply.get().secret().isNone());
    }

    /** Authenticates an outgoing connection to the member, and throws if it must not be used. */
    void call(Socket socket, Port port, Callee callee) throws IOException {
        int id = callee.member().brokerId();
        Secret proved = callee.withHandshake()
                ? SecretHandshake.call(socket, port, OptionalInt.of(id), keyring.shared())
                        .map(Agreement::secret)
                        .orElseThrow(() -> new IOException("Member " + id + " proves no secret."))
                : Secret.NONE;
        admit(socket, proved);
    }

    /** Runs the server's side of a handshake. The input must be at the hello. */
    Agreement answerHandshake(Socket socket, Port port, DataInputStream input) throws IOException {
        return SecretHandshake.answer(input, socket.getOutputStream(), port, ownId, keyring);
    }

    /** The authenticator for connections to this port. It throws to refuse a caller. */
    QuorumAuthServer at(Port port) {
        return new QuorumAuthServer() {
            @Override
            public void authenticate(Socket socket, DataInputStream input) throws IOException {
                int usualTimeoutMs = socket.getSoTimeout();
                socket.setSoTimeout(TIMEOUT_MS);
                authenticateCaller(socket, port, input);
                socket.setSoTimeout(usualTimeoutMs);
            }

            @Override
            public void shutdown() {}
        };
    }

    private void authenticateCaller(Socket socket, Port port, DataInputStream input) throws IOException {
        if (!keyring.hasNoSecret()) {
            admit(
                    socket,
                    offersHandshake(input)
                            ? answerHandshake(socket, port, input).secret()
                            : Secret.NONE);
        }
    }

    /** A member that makes no handshake may send nothing at first, or may have disconnected to be called back. */
    private static boolean offersHandshake(DataInputStream input) throws IOException {
        try {
            return SecretHandshake.comesNext(input);
        } catch (SocketTimeoutException | EOFException silent) {
            return false;
        }
    }

    private void admit(Socket socket, Secret proved) throws RefusedException {
        if (!keyring.admit(proved, socket::isClosed, () -> IOUtils.closeStream(socket))) {
            throw new RefusedException("The other side has not proved the ensemble's secret.");
        }
    }
}
