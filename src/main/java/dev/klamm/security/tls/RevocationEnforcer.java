package dev.klamm.security.tls;

import dev.klamm.loop.FaultLog;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.ssl.SslHandler;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Enforces one listener's revocation lists, on handshakes and on open connections in both directions. It outlives the
 * renewals of the listener's stores, as the connections do. Any thread may call it.
 */
@SuppressWarnings("FutureReturnValueIgnored") // The futures of Netty's addListener and close are not needed.
final class RevocationEnforcer {
    private static final Logger LOG = LoggerFactory.getLogger(RevocationEnforcer.class);

    private final String listenerName;
    private final FaultLog closeLog = new FaultLog(LOG);
    /** The open connections whose peer has shown certificates. */
    private final Map<ChannelHandlerContext, X509Certificate[]> open = new ConcurrentHashMap<>();

    private volatile RevocationLists lists = RevocationLists.NONE;

    RevocationEnforcer(String listenerName) {
        this.listenerName = listenerName;
    }

    RevocationLists lists() {
        return lists;
    }

    /** Blocks. Closes the connections whose certificates these lists revoke. */
    void enforce(RevocationLists next) {
        lists = next;
        open.forEach(this::closeIfRevoked);
    }

    void check(X509Certificate[] chain) throws CertificateException {
        Optional<X509Certificate> revoked = lists.revokedIn(chain);
        if (revoked.isPresent()) {
            throw new CertificateException(describe(revoked.get()));
        }
    }

    /** Tracks the handler's connection from the end of its handshake until it closes. */
    void watch(SslHandler handler) {
        RevocationLists atStart = lists;
        handler.handshakeFuture().addListener(handshake -> {
            if (handshake.getNow() instanceof Channel channel) {
                onHandshake(handler, channel, atStart);
            }
        });
    }

    private void onHandshake(SslHandler handler, Channel channel, RevocationLists atStart) {
        ChannelHandlerContext connection = channel.pipeline().context(handler);
        X509Certificate[] chain = chainOf(handler);
        if (connection == null || chain.length == 0) {
            return;
        }
        open.put(connection, chain);
        channel.closeFuture().addListener(closed -> open.remove(connection));
        if (!lists.equals(atStart)) { // New lists may have come between the handshake's check and the put above.
            closeIfRevoked(connection, chain);
        }
    }

    /** Closes through the SslHandler's context, which does not wait for unsent responses. */
    private void closeIfRevoked(ChannelHandlerContext connection, X509Certificate[] chain) {
        lists.revokedIn(chain).ifPresent(revoked -> {
            closeLog.warn(
                    revoked.getSerialNumber(),
                    "The listener {} closes its connection with {}: {}.",
                    listenerName,
                    connection.channel().remoteAddress(),
                    describe(revoked));
            connection.close();
        });
    }

    private static X509Certificate[] chainOf(SslHandler handler) {
        try {
            return Arrays.stream(handler.engine().getSession().getPeerCertificates())
                    .map(X509Certificate.class::cast)
                    .toArray(X509Certificate[]::new);
        } catch (SSLPeerUnverifiedException noCertificate) {
            return new X509Certificate[0];
        }
    }

    /** Omits the subject, since the peer chooses that text. The issuer's name is one from the CRL file. */
    private static String describe(X509Certificate revoked) {
        return "ssl.crl.location revokes the certificate with the serial number %X of %s"
                .formatted(revoked.getSerialNumber(), revoked.getIssuerX500Principal());
    }
}
