package dev.klamm.testing;

import io.netty.pkitesting.CertificateBuilder;
import io.netty.pkitesting.X509Bundle;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.KeyStore;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Date;
import java.util.Map;
import java.util.concurrent.Callable;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import org.bouncycastle.asn1.x509.CRLReason;
import org.bouncycastle.cert.jcajce.JcaX509v2CRLBuilder;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.jspecify.annotations.Nullable;

/** A certificate authority for one test, with its files in a directory of the test's. */
public final class TestCertificateAuthority {
    private final Path directory;
    private final X509Bundle authority;

    public TestCertificateAuthority(Path directory) {
        this(directory, null, null);
    }

    private TestCertificateAuthority(Path parent, @Nullable String name, @Nullable X509Bundle issuer) {
        directory = unchecked(() -> Files.createTempDirectory(parent, "authority"));
        CertificateBuilder builder =
                valid(name == null ? "CN=" + directory.getFileName() : name).setIsCertificateAuthority(true);
        authority = unchecked(() -> issuer == null ? builder.buildSelfSigned() : builder.buildIssuedBy(issuer));
        unchecked(() -> Files.writeString(authorityFile(), authorityPem()));
    }

    /** An intermediate authority whose certificate this one signs. */
    public TestCertificateAuthority intermediate() {
        return new TestCertificateAuthority(directory, null, authority);
    }

    /** An authority with the same name and another key. */
    public TestCertificateAuthority namesake() {
        return new TestCertificateAuthority(
                directory, authority.getCertificate().getSubjectX500Principal().getName(), null);
    }

    /** This authority's own certificate and key. */
    public X509Bundle bundle() {
        return authority;
    }

    /** A revocation list in DER. */
    public byte[] revoke(Instant nextUpdate, X509Bundle... revoked) {
        Date issued = Date.from(nextUpdate.minus(Duration.ofDays(2)));
        var list = new JcaX509v2CRLBuilder(authority.getCertificate(), issued);
        list.setNextUpdate(Date.from(nextUpdate));
        for (X509Bundle each : revoked) {
            list.addCRLEntry(each.getCertificate().getSerialNumber(), issued, CRLReason.keyCompromise);
        }
        return unchecked(() -> list.build(new JcaContentSignerBuilder("SHA256withECDSA")
                        .build(authority.getKeyPair().getPrivate()))
                .getEncoded());
    }

    /** A revocation list in PEM, good for a day. */
    public String revoke(X509Bundle... revoked) {
        byte[] der = revoke(Instant.now().plus(Duration.ofDays(1)), revoked);
        return "-----BEGIN X509 CRL-----\n" + Base64.getMimeEncoder().encodeToString(der)
                + "\n-----END X509 CRL-----\n";
    }

    public String authorityPem() {
        return authority.getRootCertificatePEM();
    }

    public Path authorityFile() {
        return directory.resolve("ca.pem");
    }

    /** Issues a certificate for localhost and 127.0.0.1, for a broker or a client on this machine. */
    public Issued issue(String subject) {
        return issue(valid(subject).addSanDnsName("localhost").addSanIpAddress("127.0.0.1"));
    }

    public Issued issueForHost(String subject, String... hosts) {
        CertificateBuilder builder = valid(subject);
        for (String host : hosts) {
            builder.addSanDnsName(host);
        }
        return issue(builder);
    }

    public Issued issueExpired(String subject) {
        return issue(valid(subject)
                .addSanIpAddress("127.0.0.1")
                .notAfter(Instant.now().minus(Duration.ofDays(1))));
    }

    public Issued issueValidFor(String subject, Duration rest) {
        return issue(valid(subject)
                .addSanIpAddress("127.0.0.1")
                .notAfter(Instant.now().plus(rest)));
    }

    /** The settings with which a broker or a Java client trusts this authority. */
    public Map<String, String> trustSettings() {
        return Map.of(
                "ssl.truststore.type",
                "PEM",
                "ssl.truststore.location",
                authorityFile().toString());
    }

    /** For a client that trusts this authority and presents no certificate. */
    public SSLContext clientContext() {
        return context(null);
    }

    public SSLContext clientContext(Issued presented) {
        return context(unchecked(() -> presented.bundle().toKeyManagerFactory().getKeyManagers()));
    }

    private SSLContext context(KeyManager @Nullable [] keys) {
        return unchecked(() -> {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(keys, authority.toTrustManagerFactory().getTrustManagers(), null);
            return context;
        });
    }

    private Issued issue(CertificateBuilder builder) {
        return unchecked(
                () -> new Issued(builder.buildIssuedBy(authority), Files.createTempDirectory(directory, "key")));
    }

    private static CertificateBuilder valid(String subject) {
        return new CertificateBuilder()
                .subject(subject)
                .notBefore(Instant.now().minus(Duration.ofDays(2)))
                .notAfter(Instant.now().plus(Duration.ofDays(2)));
    }

    private static <T> T unchecked(Callable<T> work) {
        try {
            return work.call();
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    /** A private key with its certificate. */
    public record Issued(X509Bundle bundle, Path directory) {
        public String keyPem() {
            return bundle.getPrivateKeyPEM();
        }

        public String chainPem() {
            return bundle.getCertificatePathPEM();
        }

        /** The key and the chain in one file. */
        public Path pemFile() {
            return writeTo(directory.resolve("key.pem"));
        }

        /** Replaces the file atomically, as a certificate renewal should. */
        public Path writeTo(Path file) {
            return unchecked(() -> Files.move(
                    Files.writeString(Files.createTempFile(directory, "new", ".pem"), keyPem() + chainPem()),
                    file,
                    StandardCopyOption.ATOMIC_MOVE));
        }

        /** The type is JKS or PKCS12. */
        public Path keyStore(String type, String password) {
            return unchecked(() -> {
                KeyStore store = KeyStore.getInstance(type);
                store.load(null, null);
                store.setKeyEntry(
                        "key", bundle.getKeyPair().getPrivate(), password.toCharArray(), bundle.getCertificatePath());
                store.setCertificateEntry("authority", bundle.getRootCertificate());
                Path file = directory.resolve("store." + type);
                try (OutputStream out = Files.newOutputStream(file)) {
                    store.store(out, password.toCharArray());
                }
                return file;
            });
        }

        /** The settings with which a broker or a Java client presents this certificate. */
        public Map<String, String> keySettings() {
            return Map.of(
                    "ssl.keystore.type",
                    "PEM",
                    "ssl.keystore.location",
                    pemFile().toString());
        }
    }
}
