package dev.klamm.zookeeper.server;

import dev.klamm.zookeeper.auth.HandshakeTickets;
import dev.klamm.zookeeper.auth.Keyring;
import dev.klamm.zookeeper.auth.Secret;
import dev.klamm.zookeeper.auth.SecretHandshake;
import dev.klamm.zookeeper.auth.SecretHandshake.Result;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.util.Optional;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.proto.AuthPacket;
import org.apache.zookeeper.proto.RequestHeader;
import org.apache.zookeeper.server.ByteBufferInputStream;
import org.apache.zookeeper.server.NIOServerCnxn;
import org.apache.zookeeper.server.NIOServerCnxnFactory;
import org.jspecify.annotations.Nullable;

/**
 * A connection to a client port that requires a secret. It carries either a {@link SecretHandshake}, which ZooKeeper
 * never sees, or a client that presents a handshake's ticket before its first request. ZooKeeper lets one thread at a
 * time work on it.
 *
 * <p>The connect request precedes the ticket, and can take over another session, whose password is easy to compute. So
 * nothing reaches ZooKeeper from an address that holds no ticket. Four-letter commands never reach it.
 */
final class AuthenticatingConnection extends NIOServerCnxn {
    /** Far more than a connect request needs, and less than any four-letter command read as a length. */
    private static final int MAX_CONNECT_REQUEST_BYTES = 1 << 16;

    private final SocketChannel socket;
    private final InetAddress address;
    private final int serverId;
    private final Keyring keyring;
    private final HandshakeTickets tickets;
    private final ByteBuffer hello =
            ByteBuffer.allocate(SecretHandshake.HELLO_BYTES).putInt(SecretHandshake.MAGIC);
    private final ByteBuffer proofs = ByteBuffer.allocate(SecretHandshake.PROOFS_BYTES);
    private @Nullable SecretHandshake handshake;
    private boolean isClient;
    private volatile @Nullable Secret provedSecret;

    AuthenticatingConnection(
            SocketChannel socket,
            SelectionKey key,
            NIOServerCnxnFactory port,
            NIOServerCnxnFactory.SelectorThread selector,
            int serverId,
            Keyring keyring,
            HandshakeTickets tickets)
            throws IOException {
        super(port.getZooKeeperServer(), socket, key, port, selector);
        this.socket = socket;
        this.address = socket.socket().getInetAddress();
        this.serverId = serverId;
        this.keyring = keyring;
        this.tickets = tickets;
    }

    /** The secret that the client has proved. Empty until then, while its requests are refused. */
    Optional<Secret> proved() {
        return Optional.ofNullable(provedSecret);
    }

    /** ZooKeeper calls this whenever the socket is ready, and does no I/O on the socket if it returns false. */
    @Override
    protected boolean isSocketOpen() {
        try {
            return super.isSocketOpen() && (isClient || readFirstBytes());
        } catch (IOException e) {
            close(DisconnectReason.FAILED_HANDSHAKE);
            return false;
        }
    }

    @Override
    protected void readRequest() throws IOException {
        if (provedSecret == null || Secret.NONE.equals(provedSecret)) {
            authenticateOrRefuse(incomingBuffer.duplicate());
        }
        super.readRequest();
    }

    /**
     * Returns true if ZooKeeper may take over the socket, and false while the first four bytes are incomplete or begin
     * a handshake, which is then answered here. Those bytes stay in the buffer, for ZooKeeper to read.
     */
    private boolean readFirstBytes() throws IOException {
        if (!fill(incomingBuffer)) {
            return false;
        }
        int opening = incomingBuffer.getInt(0);
        if (opening == SecretHandshake.MAGIC) {
            continueHandshake();
            return false;
        }
        isClient = admit(Secret.NONE)
                || (opening > 0
                        && opening <= MAX_CONNECT_REQUEST_BYTES
                        && tickets.isAnyHeldBy(address, System.nanoTime()));
        if (!isClient) {
            throw new IOException("The client has proved no secret.");
        }
        return true;
    }

    /** Each response is a few bytes on a new connection, so a single write sends all of it. */
    private void continueHandshake() throws IOException {
        if (handshake == null && fill(hello)) {
            handshake = SecretHandshake.onHello(SecretHandshake.Port.CLIENT, serverId, hello.array());
            socket.write(ByteBuffer.wrap(handshake.challenge()));
        } else if (handshake != null && fill(proofs)) {
            Result result = handshake.onProofs(proofs.array(), keyring);
            result.agreement()
                    .filter(agreement -> !agreement.secret().isNone())
                    .ifPresent(agreement -> tickets.issue(address, agreement, System.nanoTime()));
            socket.write(ByteBuffer.wrap(result.toBytes()));
            close(DisconnectReason.CLIENT_CLOSED_CONNECTION);
        }
    }

    /** A client with SASL sends its ticket only after that login, so SASL packets and pings pass without one. */
    private void authenticateOrRefuse(ByteBuffer request) throws IOException {
        var header = new RequestHeader();
        ByteBufferInputStream.byteBuffer2Record(request, header);
        if (header.getType() == OpCode.auth) {
            var packet = new AuthPacket();
            ByteBufferInputStream.byteBuffer2Record(request, packet);
            Optional.ofNullable(packet.getAuth())
                    .flatMap(ticket -> tickets.redeem(address, ticket, System.nanoTime()))
                    .ifPresent(this::admit);
        }
        if (provedSecret == null && header.getType() != OpCode.sasl && header.getType() != OpCode.ping) {
            throw new IOException("The client has shown no ticket.");
        }
    }

    private boolean admit(Secret secret) {
        provedSecret = secret; // Set first, since the keyring may drop the secret at any moment.
        if (!keyring.admit(secret, () -> !socket.isOpen(), () -> closeIfAuthenticatedWith(secret))) {
            provedSecret = null;
        }
        return provedSecret != null;
    }

    private void closeIfAuthenticatedWith(Secret dropped) {
        if (dropped.equals(provedSecret)) {
            close(DisconnectReason.CONNECTION_CLOSE_FORCED);
        }
    }

    private boolean fill(ByteBuffer buffer) throws IOException {
        if (socket.read(buffer) < 0) {
            throw new EOFException();
        }
        return !buffer.hasRemaining();
    }
}
