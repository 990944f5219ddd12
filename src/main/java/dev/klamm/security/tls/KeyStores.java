package dev.klamm.security.tls;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.klamm.config.ListenerSettings;
import dev.klamm.config.Setting;
import dev.klamm.config.Settings;
import dev.klamm.config.StartupException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyException;
import java.security.KeyStore;
import java.security.KeyStoreException;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.TrustManagerFactory;

/**
 * What a listener's key store and trust store held at one moment. Two are equal if nothing has changed. Each method
 * blocks, and throws {@link StartupException} with the setting to fix.
 */
record KeyStores(Content keys, Optional<Content> trusted) {
    private static final int MAX_FILE_BYTES = 16 * 1024 * 1024;

    /** The bytes are held as Latin-1 text, so that they compare by value. */
    record Content(Setting<String> origin, String type, String bytes) {
        @Override
        public String toString() {
            return origin.key();
        }
    }

    record Identity(KeyManagerFactory managers, List<X509Certificate> certificates) {}

    static KeyStores read(ListenerSettings settings) {
        Content keys = readKeys(settings)
                .orElseThrow(() -> new StartupException(
                        "The listener " + settings.listenerName() + " speaks TLS, and has no certificate.",
                        "Set ssl.keystore.location and ssl.keystore.type, or ssl.keystore.key and its chain."));
        return new KeyStores(keys, readTrusted(settings));
    }

    static Optional<Content> readKeys(ListenerSettings settings) {
        String chain = settings.find(Settings.SSL_KEYSTORE_CERTIFICATE_CHAIN).orElse("");
        return settings.find(Settings.SSL_KEYSTORE_KEY)
                .filter(key ->
                        inlineTakesPrecedence(settings, Settings.SSL_KEYSTORE_KEY, Settings.SSL_KEYSTORE_LOCATION))
                .map(key -> new Content(Settings.SSL_KEYSTORE_KEY, "PEM", key + chain))
                .or(() -> file(settings, Settings.SSL_KEYSTORE_LOCATION, settings.get(Settings.SSL_KEYSTORE_TYPE)));
    }

    static Optional<Content> readTrusted(ListenerSettings settings) {
        return settings.find(Settings.SSL_TRUSTSTORE_CERTIFICATES)
                .filter(pem -> inlineTakesPrecedence(
                        settings, Settings.SSL_TRUSTSTORE_CERTIFICATES, Settings.SSL_TRUSTSTORE_LOCATION))
                .map(pem -> new Content(Settings.SSL_TRUSTSTORE_CERTIFICATES, "PEM", pem))
                .or(() -> file(settings, Settings.SSL_TRUSTSTORE_LOCATION, settings.get(Settings.SSL_TRUSTSTORE_TYPE)));
    }

    Identity identity(ListenerSettings settings) {
        Optional<String> storePassword = settings.find(Settings.SSL_KEYSTORE_PASSWORD);
        char[] password = settings.find(Settings.SSL_KEY_PASSWORD)
                .or(() -> storePassword)
                .orElse("")
                .toCharArray();
        try {
            KeyStore store = keys.type.equals("PEM") ? Pem.keyStore(keys.bytes, password) : open(keys, storePassword);
            List<X509Certificate> certificates = new ArrayList<>();
            for (String alias : Collections.list(store.aliases())) {
                if (store.getKey(alias, password) instanceof PrivateKey key
                        && store.getCertificate(alias) instanceof X509Certificate certificate) {
                    requireKeyMatchesCertificate(key, certificate);
                    certificates.add(certificate);
                }
            }
            if (certificates.isEmpty()) {
                throw new KeyStoreException("it holds no private key");
            }
            var managers = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
            managers.init(store, password);
            return new Identity(managers, List.copyOf(certificates));
        } catch (GeneralSecurityException | IOException | IllegalArgumentException e) {
            throw unusable(
                    settings, keys, e, "Check it, ssl.keystore.type, ssl.keystore.password and ssl.key.password.");
        }
    }

    static TrustManagerFactory trust(ListenerSettings settings, Optional<Content> trusted) {
        try {
            KeyStore store = null; // The JVM's default trust store.
            if (trusted.isPresent()) {
                Content content = trusted.get();
                store = content.type.equals("PEM")
                        ? Pem.trustStore(content.bytes)
                        : open(content, settings.find(Settings.SSL_TRUSTSTORE_PASSWORD));
                if (store.size() == 0) {
                    throw new KeyStoreException("it shows no certificate");
                }
            }
            var managers = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            managers.init(store);
            return managers;
        } catch (GeneralSecurityException | IOException | IllegalArgumentException e) {
            throw unusable(
                    settings, trusted.orElseThrow(), e, "Check it, ssl.truststore.type and ssl.truststore.password.");
        }
    }

    private static boolean inlineTakesPrecedence(
            ListenerSettings settings, Setting<String> inline, Setting<String> location) {
        if (settings.find(location).isPresent() && settings.isOwn(inline) == settings.isOwn(location)) {
            throw settings.refuse(inline, "is set together with " + location, "Keep one of the two.");
        }
        return !settings.isOwn(location);
    }

    static Optional<Content> file(ListenerSettings settings, Setting<String> location, String type) {
        return settings.find(location).map(path -> {
            try (InputStream in = Files.newInputStream(Path.of(path))) {
                String bytes = new String(in.readNBytes(MAX_FILE_BYTES), ISO_8859_1);
                if (in.read() >= 0) {
                    throw settings.refuse(location, "is larger than 16 MiB", "Name a smaller file.");
                }
                return new Content(location, type.toUpperCase(Locale.ROOT), bytes);
            } catch (IOException | InvalidPathException e) {
                throw settings.refuse(
                        location,
                        "cannot be read (" + e.getClass().getSimpleName() + ")",
                        "Name a file that exists and that this user may read.");
            }
        });
    }

    private static KeyStore open(Content content, Optional<String> password)
            throws GeneralSecurityException, IOException {
        KeyStore store = KeyStore.getInstance(content.type);
        store.load(
                new ByteArrayInputStream(content.bytes.getBytes(ISO_8859_1)),
                password.map(String::toCharArray).orElse(null));
        return store;
    }

    /** A renewal that replaced only the key or only the certificate would otherwise fail every handshake. */
    private static void requireKeyMatchesCertificate(PrivateKey key, X509Certificate certificate)
            throws GeneralSecurityException {
        String algorithm = switch (key.getAlgorithm()) {
            case "RSA" -> "SHA256withRSA";
            case "EC" -> "SHA256withECDSA";
            default -> null;
        };
        if (algorithm != null) {
            Signature signature = Signature.getInstance(algorithm);
            signature.initSign(key);
            byte[] signed = signature.sign();
            signature.initVerify(certificate.getPublicKey());
            if (!signature.verify(signed)) {
                throw new KeyException("its private key does not belong to its certificate");
            }
        }
    }

    private static StartupException unusable(ListenerSettings settings, Content content, Exception cause, String fix) {
        return settings.refuse(content.origin, "cannot be used as " + content.type + ": " + cause.getMessage(), fix);
    }
}
