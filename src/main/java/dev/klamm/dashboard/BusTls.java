package dev.klamm.dashboard;

import dev.klamm.security.tls.BrokersOnly;
import dev.klamm.security.tls.Tls;
import io.vertx.core.eventbus.EventBusOptions;
import io.vertx.core.http.ClientAuth;
import io.vertx.core.net.JdkSSLEngineOptions;
import io.vertx.core.net.ServerSSLOptions;
import io.vertx.core.net.TrustOptions;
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
 * The bus has no SASL and no ACLs, so it admits only brokers. Each announces its certificates in ZooKeeper for as long as
 * its session lasts, and a handshake is accepted only with one of those. All of it blocks.
 */
final class BusTls {
    private static final Logger LOG = LoggerFactory.getLogger(BusTls.class);
    private static final String CERTIFICATES = "/certificates/";

    private BusTls() {}

    static void secure(EventBusOptions bus, Tls tls, CuratorFramework zooKeeper, long sessionId) throws Exception {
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
        ServerSSLOptions listener = tls.serverOptions();
        bus.setSsl(true)
                .setSslEngineOptions(new JdkSSLEngineOptions().setUseWorkerThread(true))
                .setKeyCertOptions(listener.getKeyCertOptions())
                .setTrustOptions(TrustOptions.wrap(new BrokersOnly(tls, shown -> isAnnounced(shown, zooKeeper))))
                .setTrustAll(false)
                .setClientAuth(ClientAuth.REQUIRED)
                .setEnabledSecureTransportProtocols(listener.getEnabledSecureTransportProtocols());
        listener.getEnabledCipherSuites().forEach(bus::addEnabledCipherSuite);
    }

    private static boolean isAnnounced(X509Certificate certificate, CuratorFramework zooKeeper) {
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
