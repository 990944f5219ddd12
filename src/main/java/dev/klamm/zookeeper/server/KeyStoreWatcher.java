package dev.klamm.zookeeper.server;

import dev.klamm.loop.FaultLog;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.zookeeper.common.ClientX509Util;
import org.apache.zookeeper.common.X509Exception;
import org.apache.zookeeper.common.ZKConfig;
import org.apache.zookeeper.server.auth.ProviderRegistry;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Detects renewed key and trust stores of the embedded server by their content. ZooKeeper's own watcher runs only in an
 * ensemble, and misses a file that changes behind a symbolic link, as in a Kubernetes Secret. Not thread-safe.
 */
final class KeyStoreWatcher {
    static final long INTERVAL_MS = 5_000;

    private static final Logger LOG = LoggerFactory.getLogger(KeyStoreWatcher.class);

    private final FaultLog faults = new FaultLog(LOG);
    /** Empty at first, since the files may have changed after the server read them. */
    private List<ByteBuffer> loadedContents = List.of();

    /** Blocks. Tells the server if the files have changed and can be used. */
    void check(EmbeddedZooKeeper.Server server) {
        try (var tls = new ClientX509Util()) {
            List<ByteBuffer> contents =
                    List.of(read(tls.getSslKeystoreLocationProperty()), read(tls.getSslTruststoreLocationProperty()));
            if (!contents.equals(loadedContents)) {
                tls.createSSLContext(new ZKConfig());
                // The client port rereads the files for each handshake, but then asks this provider, which caches them.
                ProviderRegistry.addOrUpdateProvider(ProviderRegistry.AUTHPROVIDER_PROPERTY_PREFIX + "x509");
                server.onStoresRenewed();
                loadedContents = contents;
            }
            faults.ended(this, "The stores of zookeeper.ssl.* can be used again.");
        } catch (IOException | X509Exception | IllegalArgumentException e) {
            faults.warn(
                    this, "The stores of zookeeper.ssl.* cannot be used, so new connections fail: {}", e.toString());
        }
    }

    private static ByteBuffer read(String locationProperty) throws IOException {
        return ByteBuffer.wrap(Files.readAllBytes(Path.of(System.getProperty(locationProperty, ""))));
    }
}
