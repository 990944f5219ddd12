package dev.klamm.tier;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.Settings;
import dev.klamm.config.StartupException;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Path;
import java.util.UUID;
import org.apache.kafka.common.errors.CorruptRecordException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Opens the store that the settings name, and probes it with a write, a read and a deletion. */
final class ObjectStores {
    private static final Logger LOG = LoggerFactory.getLogger(ObjectStores.class);

    private ObjectStores() {}

    /** Blocks. A store that rejects the probe fails the start. An unreachable one does not, since writes can go on. */
    static ObjectStore open(BrokerConfig config, int brokerId) {
        String text = config.find(Settings.REMOTE_LOG_STORAGE_URI).orElseThrow();
        ObjectStore store;
        try {
            store = at(new URI(text), config);
        } catch (URISyntaxException | IllegalArgumentException e) {
            throw new StartupException(
                    "remote.log.storage.uri is not valid.", "Write file:///path or s3://bucket/prefix.");
        } catch (ObjectStore.RefusedException e) {
            throw refused(text, e);
        }
        try {
            String key = "probe-" + brokerId + "-" + UUID.randomUUID();
            ChecksummedRange.put(store, key, new byte[] {1}).get(store);
            store.delete(key);
        } catch (ObjectStore.RefusedException | AccessDeniedException e) {
            store.close();
            throw refused(text, e);
        } catch (IOException | CorruptRecordException e) {
            LOG.warn("The remote store {} does not work. Segments stay here until it does: {}", text, e.getMessage());
        }
        return store;
    }

    private static ObjectStore at(URI uri, BrokerConfig config) throws ObjectStore.RefusedException {
        if ("file".equals(uri.getScheme())) {
            return new DirectoryStore(Path.of(uri));
        }
        if ("s3".equals(uri.getScheme()) && uri.getAuthority() != null && uri.getUserInfo() == null) {
            return S3Store.open(uri.getAuthority(), uri.getPath(), config, S3Store.REQUEST_TIMEOUT);
        }
        throw new IllegalArgumentException();
    }

    private static StartupException refused(String uri, IOException cause) {
        return new StartupException(
                "The remote store " + uri + " cannot be used: " + cause.getMessage(),
                "Check remote.log.storage.uri, that the bucket or directory exists, and that this broker's credentials"
                        + " may write, read and delete in it.");
    }
}
