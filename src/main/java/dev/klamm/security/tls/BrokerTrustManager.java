package dev.klamm.security.tls;

import java.net.Socket;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.function.Predicate;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedTrustManager;

/**
 * Trusts the certificates of this cluster's brokers and no other. A trusted authority is not enough, since it may sign
 * client certificates too. Both ends present their server certificate.
 */
public final class BrokerTrustManager extends X509ExtendedTrustManager {
    /** With this key exchange the JDK checks only that a certificate may sign, as for every exchange in TLS 1.3. */
    private static final String ANY_KEY_EXCHANGE = "UNKNOWN";

    private final X509ExtendedTrustManager authorities;
    private final Predicate<X509Certificate> isOfBroker;

    public BrokerTrustManager(TlsContext tls, Predicate<X509Certificate> isOfBroker) {
        this.authorities = tls.trust();
        this.isOfBroker = isOfBroker;
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String keyExchange, SSLEngine engine)
            throws CertificateException {
        authorities.checkServerTrusted(chain, keyExchange, engine);
        requireBroker(chain[0]);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String keyType, SSLEngine engine)
            throws CertificateException {
        authorities.checkServerTrusted(chain, ANY_KEY_EXCHANGE);
        requireBroker(chain[0]);
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type, Socket socket) throws CertificateException {
        throw onlyEngines();
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type, Socket socket) throws CertificateException {
        throw onlyEngines();
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type) throws CertificateException {
        throw onlyEngines();
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type) throws CertificateException {
        throw onlyEngines();
    }

    @Override
    public X509Certificate[] getAcceptedIssuers() {
        return authorities.getAcceptedIssuers();
    }

    private void requireBroker(X509Certificate certificate) throws CertificateException {
        if (!isOfBroker.test(certificate)) {
            throw new CertificateException("No broker of this cluster has announced this certificate.");
        }
    }

    private static CertificateException onlyEngines() {
        return new CertificateException("Only handshakes of an SSLEngine are checked.");
    }
}
