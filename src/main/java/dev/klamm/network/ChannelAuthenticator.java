package dev.klamm.network;

import dev.klamm.protocol.Api;
import dev.klamm.protocol.Apis;
import dev.klamm.protocol.FramedSocket;
import dev.klamm.security.Authentication.ListenerSecurity;
import dev.klamm.security.sasl.ListenerSasl;
import dev.klamm.security.sasl.SaslServerSession;
import dev.klamm.security.tls.ListenerTls;
import io.netty.handler.ssl.NotSslRecordException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Optional;
import javax.net.ssl.SSLException;
import org.apache.kafka.common.security.auth.KafkaPrincipal;
import org.jspecify.annotations.Nullable;

/** Knows who is at the other end of one connection, and lets no request start until that is settled. */
final class ChannelAuthenticator {
    private static final int AUTHENTICATE_V0_BYTES = 14;

    private final FramedSocket socket;
    private final @Nullable ListenerTls tls;
    private final @Nullable SaslServerSession saslServerSession;
    /** Where there is no SASL. Under TLS it is known with the first request. */
    private @Nullable KafkaPrincipal principal;

    ChannelAuthenticator(FramedSocket socket, ListenerSecurity listenerSecurity) {
        this.socket = socket;
        tls = listenerSecurity.tls().orElse(null);
        saslServerSession = listenerSecurity.sasl().map(ListenerSasl::newLogin).orElse(null);
        if (tls != null) {
            socket.encrypt(tls.current()::accept);
        } else if (saslServerSession == null) {
            principal = KafkaPrincipal.ANONYMOUS;
        }
    }

    /** Null until the client is authenticated. */
    @Nullable
    KafkaPrincipal principal() {
        return saslServerSession == null ? principal : saslServerSession.principal();
    }

    Optional<SaslServerSession> login() {
        return Optional.ofNullable(saslServerSession);
    }

    boolean expectsBareToken() {
        return saslServerSession != null && saslServerSession.expectsBareToken();
    }

    void checkLength(int claimedBytes) throws BadRequestException {
        if (saslServerSession != null && (claimedBytes < 0 || claimedBytes > saslServerSession.maxRequestBytes())) {
            throw new BadRequestException(
                    "it announced %d bytes before it had logged in, and sasl.server.max.receive.size is %d"
                            .formatted(claimedBytes, saslServerSession.maxRequestBytes()));
        }
    }

    /** A bare token is dressed as SaslAuthenticate v0, so that it takes the way of every other request. */
    ByteBuffer asRequest(ByteBuffer frame) {
        if (!expectsBareToken()) {
            return frame;
        }
        return ByteBuffer.allocate(AUTHENTICATE_V0_BYTES + frame.remaining())
                .putShort(Apis.SASL_AUTHENTICATE.key())
                .position(AUTHENTICATE_V0_BYTES - Integer.BYTES)
                .putInt(frame.remaining())
                .put(frame)
                .flip();
    }

    void admit(Api<?, ?> api, long nowNanos) throws BadRequestException {
        if (saslServerSession != null) {
            String objection = saslServerSession.objectionTo(api, nowNanos);
            if (objection != null) {
                throw new BadRequestException(objection);
            }
        } else if (principal == null && tls != null) {
            try {
                principal = tls.principalOf(socket.tlsSession());
            } catch (IOException e) {
                throw new BadRequestException("no rule of ssl.principal.mapping.rules fits its certificate");
            }
        }
    }

    /** Why the connection has to close now, whatever it is doing: its login is overdue, or its user is gone. */
    @Nullable
    String reasonToClose(long nowNanos, long ageNanos, long timeoutNanos) {
        if (ageNanos > timeoutNanos && socket.awaitsTlsHandshake()) {
            return "it did not finish its TLS handshake within connection.authentication.timeout.ms";
        }
        if (saslServerSession == null) {
            return null;
        }
        long loginNanos =
                saslServerSession.principal() == null ? ageNanos : saslServerSession.reauthenticatingForNanos(nowNanos);
        return loginNanos > timeoutNanos
                ? "it did not finish its login within connection.authentication.timeout.ms"
                : saslServerSession.revocation();
    }

    /** Clients log in again only when they next have a request, so an expired login is idleness and no fault. */
    long expiredForNanos(long nowNanos) {
        return saslServerSession == null ? 0 : saslServerSession.expiredForNanos(nowNanos);
    }

    /** The reason for the log, if it was TLS that ended the connection. */
    static Optional<String> tlsFaultIn(Throwable failure) {
        Throwable cause = failure instanceof SSLException ? failure : failure.getCause();
        if (cause instanceof NotSslRecordException) {
            return Optional.of("it speaks plaintext to a TLS listener. Check the client's security.protocol");
        }
        if (!(cause instanceof SSLException)) {
            return Optional.empty();
        }
        Throwable deeper = cause.getCause();
        return Optional.of("TLS failed: " + cause.getMessage() + (deeper == null ? "" : ", " + deeper.getMessage()));
    }
}
