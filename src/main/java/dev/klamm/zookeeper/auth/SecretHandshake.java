package dev.klamm.zookeeper.auth;

import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import javax.net.ssl.SSLException;

/**
 * How a caller and an embedded server prove to each other that they share a secret, without sending it.
 *
 * <pre>
 * hello      caller  MAGIC, a nonce
 * challenge  server  MAGIC, its member id, a nonce
 * proofs     caller  a signature by each of its secrets, padded to MAX_SECRETS
 * verdict    server  which proof it takes (or -1), its own signature, two flags
 * </pre>
 *
 * <p>A signature covers both nonces, the kind of port and the server's id, so it is of no use on another connection or
 * at another server. The caller signs first, so an unauthenticated client gets nothing to test passwords on.
 */
public final class SecretHandshake {
    /** Negative, so that a plain ZooKeeper finds it an invalid length, packet type or version, and disconnects. */
    public static final int MAGIC = 0x8b6c616d;

    /** The id of a standalone server. */
    public static final int LONE = -1;

    private static final int NONCE_BYTES = 16;
    private static final int MAX_SECRETS = 4;
    private static final int CHALLENGE_BYTES = 2 * Integer.BYTES + NONCE_BYTES;
    private static final int VERDICT_BYTES = 1 + Secret.BYTES + 2;
    public static final int HELLO_BYTES = Integer.BYTES + NONCE_BYTES;
    public static final int PROOFS_BYTES = MAX_SECRETS * Secret.BYTES;

    public enum Port {
        CLIENT,
        QUORUM,
        ELECTION
    }

    /**
     * The secret that both sides have proved.
     *
     * @param isConfigured whether it is the server's configured one
     * @param isChanging whether the server accepts a previous one too
     */
    public record Agreement(Secret secret, SecretHandshake handshake, boolean isConfigured, boolean isChanging) {
        /** Bytes that only the two sides of this handshake know. */
        public byte[] derive(String purpose) {
            return handshake.sign(secret, purpose);
        }
    }

    /** The two sides share no secret. */
    public static final class RefusedException extends IOException {
        private static final long serialVersionUID = 1;

        public RefusedException(String message) {
            super(message);
        }
    }

    private final Port port;
    private final int serverId;
    private final byte[] hello;
    private final byte[] challenge;

    private SecretHandshake(Port port, int serverId, byte[] hello, byte[] challenge) {
        this.port = port;
        this.serverId = serverId;
        this.hello = hello;
        this.challenge = challenge;
    }

    /**
     * The caller's side. Blocks.
     *
     * @return empty if the server closes the connection after the hello, as a server without this handshake does
     */
    public static Optional<Agreement> call(Socket socket, Port port, OptionalInt expectedId, List<Secret> secrets)
            throws IOException {
        byte[] hello = ByteBuffer.allocate(HELLO_BYTES)
                .putInt(MAGIC)
                .put(Secret.randomBytes(NONCE_BYTES))
                .array();
        byte[] challenge;
        try {
            socket.getOutputStream().write(hello);
            challenge = read(socket.getInputStream(), CHALLENGE_BYTES);
        } catch (EOFException | SocketException | SSLException closed) {
            return Optional.empty();
        }
        ByteBuffer fields = ByteBuffer.wrap(challenge);
        if (fields.getInt() != MAGIC) {
            throw new IOException("it is not an embedded ZooKeeper");
        }
        var handshake = new SecretHandshake(port, fields.getInt(), hello, challenge);
        if (expectedId.orElse(handshake.serverId) != handshake.serverId) {
            throw new IOException("it is not member " + expectedId.getAsInt());
        }
        ByteBuffer proofs = ByteBuffer.allocate(PROOFS_BYTES);
        secrets.forEach(secret -> proofs.put(handshake.sign(secret, "caller")));
        socket.getOutputStream().write(proofs.array());
        return Optional.of(handshake.check(ByteBuffer.wrap(read(socket.getInputStream(), VERDICT_BYTES)), secrets));
    }

    /** The server's side, from the first byte of the hello. Blocks. */
    public static Agreement answer(InputStream input, OutputStream output, Port port, int serverId, Keyring keyring)
            throws IOException {
        SecretHandshake handshake = onHello(port, serverId, read(input, HELLO_BYTES));
        output.write(handshake.challenge());
        Result result = handshake.onProofs(read(input, PROOFS_BYTES), keyring);
        output.write(result.toBytes());
        return result.agreement().orElseThrow(() -> new RefusedException("the caller has another secret"));
    }

    /** Whether a hello comes next. It consumes nothing. */
    public static boolean comesNext(DataInputStream input) throws IOException {
        input.mark(Integer.BYTES);
        try {
            return input.readInt() == MAGIC;
        } finally {
            input.reset();
        }
    }

    public static SecretHandshake onHello(Port port, int serverId, byte[] hello) {
        byte[] challenge = ByteBuffer.allocate(CHALLENGE_BYTES)
                .putInt(MAGIC)
                .putInt(serverId)
                .put(Secret.randomBytes(NONCE_BYTES))
                .array();
        return new SecretHandshake(port, serverId, hello, challenge);
    }

    public byte[] challenge() {
        return challenge.clone();
    }

    /** Accepts the first secret of the keyring that the caller has proved. */
    public Result onProofs(byte[] proofs, Keyring keyring) {
        for (Secret secret : port == Port.CLIENT ? keyring.all() : keyring.shared()) {
            byte[] expected = sign(secret, "caller");
            ByteBuffer offered = ByteBuffer.wrap(proofs);
            for (byte index = 0; index < MAX_SECRETS; index++) {
                if (nextSignatureEquals(offered, expected)) {
                    var agreement =
                            new Agreement(secret, this, secret.equals(keyring.configured()), keyring.isRotating());
                    return new Result(Optional.of(agreement), index);
                }
            }
        }
        return new Result(Optional.empty(), (byte) -1);
    }

    /** The server's verdict, with the index of the proof that it accepts. */
    public record Result(Optional<Agreement> agreement, byte index) {
        public byte[] toBytes() {
            ByteBuffer bytes = ByteBuffer.allocate(VERDICT_BYTES).put(index);
            agreement.ifPresent(agreed -> bytes.put(agreed.derive("server"))
                    .put((byte) (agreed.isConfigured() ? 1 : 0))
                    .put((byte) (agreed.isChanging() ? 1 : 0)));
            return bytes.array();
        }
    }

    private Agreement check(ByteBuffer verdict, List<Secret> secrets) throws RefusedException {
        int index = verdict.get();
        if (index < 0 || index >= secrets.size() || !nextSignatureEquals(verdict, sign(secrets.get(index), "server"))) {
            throw new RefusedException("it has another secret");
        }
        return new Agreement(secrets.get(index), this, verdict.get() != 0, verdict.get() != 0);
    }

    private byte[] sign(Secret secret, String purpose) {
        return secret.sign(
                purpose + " " + port.name(),
                ByteBuffer.allocate(HELLO_BYTES + CHALLENGE_BYTES)
                        .put(hello)
                        .put(challenge)
                        .array());
    }

    private static boolean nextSignatureEquals(ByteBuffer bytes, byte[] signature) {
        byte[] next = new byte[Secret.BYTES];
        bytes.get(next);
        return MessageDigest.isEqual(next, signature);
    }

    private static byte[] read(InputStream input, int count) throws IOException {
        byte[] bytes = new byte[count];
        new DataInputStream(input).readFully(bytes);
        return bytes;
    }
}
