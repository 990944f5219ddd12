package dev.klamm.bus;

import dev.klamm.security.tls.BrokerTrustManager;
import dev.klamm.security.tls.TlsContext;
import io.vertx.core.Future;
import io.vertx.core.eventbus.EventBus;
import io.vertx.core.eventbus.EventBusOptions;
import io.vertx.core.http.ClientAuth;
import io.vertx.core.net.ClientSSLOptions;
import io.vertx.core.net.JdkSSLEngineOptions;
import io.vertx.core.net.NetClient;
import io.vertx.core.net.NetServer;
import io.vertx.core.net.PemKeyCertOptions;
import io.vertx.core.net.PemTrustOptions;
import io.vertx.core.net.ServerSSLOptions;
import io.vertx.core.net.TrustOptions;
import java.lang.reflect.Field;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.cert.X509Certificate;
import java.util.HexFormat;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Mutual TLS for the bus, which has no SASL and no ACLs and so admits only brokers. Each broker registers its
 * certificates in ephemeral znodes, and a handshake is accepted only with a registered certificate.
 */
final class BusTls {
    private static final Logger LOG = LoggerFactory.getLogger(BusTls.class);
    private static final String CERTIFICATES = "/certificates/";

    private BusTls() {}

    /** Until {@link #admitBrokers}, the bus trusts only the broker's own certificate. */
    static void prepare(EventBusOptions bus, TlsContext tls, CuratorFramework zooKeeper, long sessionId)
            throws Exception {
        for (X509Certificate own : tls.certificates()) {
            try {
                zooKeeper
                        .create()
                        .creatingParentContainersIfNeeded()
                        .withMode(CreateMode.EPHEMERAL)
                        .forPath(pathOf(own) + "/" + Long.toHexString(sessionId));
            } catch (KeeperException.NodeExistsException e) {
                LOG.debug("An earlier attempt to join has announced the certificate.");
            }
        }
        PemKeyCertOptions own = tls.keyAsPem();
        bus.setSsl(true)
                .setSslEngineOptions(new JdkSSLEngineOptions().setUseWorkerThread(true))
                .setKeyCertOptions(own)
                .setTrustOptions(new PemTrustOptions().addCertValue(own.getCertValue()))
                .setTrustAll(false)
                .setClientAuth(ClientAuth.REQUIRED);
    }

    /**
     * Vert.x passes the bus's options through JSON, which drops a trust manager and the check of host names. So these
     * are given to its server and its client once they exist.
     */
    static Future<?> admitBrokers(EventBus bus, TlsContext tls, CuratorFramework zooKeeper) {
        ServerSSLOptions server = tls.serverOptions().setClientAuth(ClientAuth.REQUIRED);
        server.setTrustOptions(TrustOptions.wrap(new BrokerTrustManager(tls, shown -> isRegistered(shown, zooKeeper))));
        var client = new ClientSSLOptions().setHostnameVerificationAlgorithm(tls.verifiesHosts() ? "HTTPS" : "");
        client.setKeyCertOptions(server.getKeyCertOptions());
        client.setTrustOptions(server.getTrustOptions());
        client.setEnabledSecureTransportProtocols(server.getEnabledSecureTransportProtocols());
        server.getEnabledCipherSuites().forEach(client::addEnabledCipherSuite);
        try {
            return Future.all(
                    ((NetServer) privateFieldOf(bus, "server")).updateSSLOptions(server, true),
                    ((NetClient) privateFieldOf(bus, "client")).updateSSLOptions(client, true));
        } catch (ReflectiveOperationException e) {
            return Future.failedFuture(e);
        }
    }

    private static Object privateFieldOf(EventBus bus, String name) throws ReflectiveOperationException {
        Field field = bus.getClass().getDeclaredField(name);
        field.setAccessible(true);
        return field.get(bus);
    }

    private static boolean isRegistered(X509Certificate certificate, CuratorFramework zooKeeper) {
        try {
            return !zooKeeper.getChildren().forPath(pathOf(certificate)).isEmpty();
        } catch (Exception e) {
            LOG.debug("A certificate on the cluster bus is not known to be a broker's: {}", e.toString());
            return false;
        }
    }

    private static String pathOf(X509Certificate certificate) throws GeneralSecurityException {
        return CERTIFICATES
                + HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(certificate.getEncoded()));
    }
}
