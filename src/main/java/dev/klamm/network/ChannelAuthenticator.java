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

/** Authenticates one connection by TLS or SASL, and lets no other request start until that is done. */
final class ChannelAuthenticator {
    private static final int AUTHENTICATE_V0_PREFIX_BYTES = 14;

    private final FramedSocket socket;
    private final @Nullable ListenerTls tls;
    private final @Nullable SaslServerSession sasl;
    /** Used only without SASL. Under TLS it is set with the first request. */
    private @Nullable KafkaPrincipal principal;

    ChannelAuthenticator(FramedSocket socket, ListenerSecurity security) {
        this.socket = socket;
        tls = security.tls().orElse(null);
        sasl = security.sasl().map(ListenerSasl::newLogin).orElse(null);
        if (tls != null) {
            socket.encrypt(tls.current()::accept);
        } else if (sasl == null) {
            principal = KafkaPrincipal.ANONYMOUS;
        }
    }

    /** Null until the client is authenticated. */
    @Nullable
    KafkaPrincipal principal() {
        return sasl == null ? principal : sasl.principal();
    }

    Optional<SaslServerSession> login() {
        return Optional.ofNullable(sasl);
    }

    boolean expectsBareToken() {
        return sasl != null && sasl.expectsBareToken();
    }

    void checkLength(int claimedBytes) throws BadRequestException {
        if (sasl != null && (claimedBytes < 0 || claimedBytes > sasl.maxRequestBytes())) {
            throw new BadRequestException(
                    "it announced %d bytes before it had logged in, and sasl.server.max.receive.size is %d"
                            .formatted(claimedBytes, sasl.maxRequestBytes()));
        }
    }

    /** Wraps a bare SASL token as SaslAuthenticate v0, so that it is handled like every other request. */
    ByteBuffer asRequest(ByteBuffer frame) {
        if (!expectsBareToken()) {
            return frame;
        }
        return ByteBuffer.allocate(AUTHENTICATE_V0_PREFIX_BYTES + frame.remaining())
                .putShort(Apis.SASL_AUTHENTICATE.key())
                .position(AUTHENTICATE_V0_PREFIX_BYTES - Integer.BYTES)
                .putInt(frame.remaining())
                .put(frame)
                .flip();
    }

    void admit(Api<?, ?> api, long nowNanos) throws BadRequestException {
        if (sasl != null) {
            String reason = sasl.objectionTo(api, nowNanos);
            if (reason != null) {
                throw new BadRequestException(reason);
            }
        } else if (principal == null && tls != null) {
            try {
                principal = tls.principalOf(socket.tlsSession());
            } catch (IOException e) {
                throw new BadRequestException("no rule of ssl.principal.mapping.rules fits its certificate");
            }
        }
    }

    /** Why the connection has to close now, or null: its handshake or login is overdue, or its login is revoked. */
    @Nullable
    String reasonToClose(long nowNanos, long ageNanos, long timeoutNanos) {
        if (ageNanos > timeoutNanos && socket.awaitsTlsHandshake()) {
            return "it did not finish its TLS handshake within connection.authentication.timeout.ms";
        }
        if (sasl == null) {
            return null;
        }
        long loginNanos = sasl.principal() == null ? ageNanos : sasl.reauthenticatingForNanos(nowNanos);
        return loginNanos > timeoutNanos
                ? "it did not finish its login within connection.authentication.timeout.ms"
                : sasl.revocation();
    }

    /** Clients reauthenticate only with their next request, so an expired login counts as idle time, not a fault. */
    long expiredForNanos(long nowNanos) {
        return sasl == null ? 0 : sasl.expiredForNanos(nowNanos);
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
