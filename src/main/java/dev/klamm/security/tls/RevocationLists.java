package dev.klamm.security.tls;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.klamm.config.ListenerSettings;
import dev.klamm.config.Settings;
import dev.klamm.config.StartupException;
import java.io.ByteArrayInputStream;
import java.security.GeneralSecurityException;
import java.security.cert.CRLException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509CRL;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import javax.security.auth.x500.X500Principal;

/**
 * What a listener's CRL file held at one moment. Immutable.
 *
 * <p>Only listed certificates are refused. An authority with no list revokes nothing, and a list past its next update
 * stays in force, since a late file would otherwise cut the brokers off from each other.
 */
final class RevocationLists {
    static final RevocationLists NONE = new RevocationLists(Optional.empty(), List.of(), List.of());

    /** A CRL and its signer, which is empty if that is an intermediate authority outside the trust store. */
    private record Signed(X509CRL list, Optional<X509Certificate> signer) {
        /** Checks the signer too, since an authority with a new key may keep its name and reuse serial numbers. */
        boolean revokes(X509Certificate certificate) {
            return list.getRevokedCertificate(certificate) != null
                    && signer.filter(known -> isNamedIssuer(known, certificate) && !issued(known, certificate))
                            .isEmpty();
        }
    }

    private final Optional<KeyStores.Content> file;
    private final List<X509Certificate> authorities;
    private final List<Signed> lists;

    private RevocationLists(Optional<KeyStores.Content> file, List<X509Certificate> authorities, List<Signed> lists) {
        this.file = file;
        this.authorities = authorities;
        this.lists = lists;
    }

    /**
     * Returns this if neither the file nor the trusted authorities have changed. Blocks. Throws
     * {@link StartupException}.
     */
    RevocationLists reread(ListenerSettings settings, List<X509Certificate> trusted) {
        Optional<KeyStores.Content> now = KeyStores.file(settings, Settings.SSL_CRL_LOCATION, "CRL");
        if (now.isEmpty()) {
            return NONE;
        }
        if (now.equals(file) && trusted.equals(authorities)) {
            return this;
        }
        try {
            List<Signed> read = new ArrayList<>();
            for (X509CRL list : parse(now.get().bytes())) {
                read.add(new Signed(list, signerOf(list, trusted)));
            }
            return new RevocationLists(now, trusted, List.copyOf(read));
        } catch (GeneralSecurityException | IllegalArgumentException e) {
            throw settings.refuse(
                    Settings.SSL_CRL_LOCATION,
                    "cannot be used: " + e.getMessage(),
                    "Name a whole file of revocation lists, in PEM or DER, from the authorities of the trust store.");
        }
    }

    /** Looks at the chain, and at the trusted authorities above it, which a peer need not send. */
    Optional<X509Certificate> revokedIn(X509Certificate[] chain) {
        if (lists.isEmpty()) {
            return Optional.empty();
        }
        List<X509Certificate> path = new ArrayList<>(Arrays.asList(chain));
        for (int i = 0; i < path.size(); i++) {
            X509Certificate certificate = path.get(i);
            if (lists.stream().anyMatch(list -> list.revokes(certificate))) {
                return Optional.of(certificate);
            }
            for (X509Certificate authority : authorities) {
                if (isNamedIssuer(authority, certificate)
                        && !path.contains(authority)
                        && issued(authority, certificate)) {
                    path.add(authority);
                }
            }
        }
        return Optional.empty();
    }

    /** The issuers whose lists are past their next update. */
    List<X500Principal> overdueAt(Instant now) {
        return lists.stream()
                .map(Signed::list)
                .filter(list -> list.getNextUpdate() != null
                        && list.getNextUpdate().toInstant().isBefore(now))
                .map(X509CRL::getIssuerX500Principal)
                .toList();
    }

    /** The trusted authorities that have no list in the file. */
    List<X500Principal> unlisted() {
        return authorities.stream()
                .filter(authority -> authority.getBasicConstraints() >= 0)
                .filter(authority -> lists.stream().noneMatch(each -> signed(authority, each.list())))
                .map(X509Certificate::getSubjectX500Principal)
                .toList();
    }

    private static List<X509CRL> parse(String bytes) throws GeneralSecurityException {
        List<byte[]> encoded = Pem.isPem(bytes) ? Pem.revocationLists(bytes) : List.of(bytes.getBytes(ISO_8859_1));
        CertificateFactory parser = CertificateFactory.getInstance("X.509");
        List<X509CRL> lists = new ArrayList<>();
        for (byte[] der : encoded) {
            var in = new ByteArrayInputStream(der);
            do {
                lists.add((X509CRL) parser.generateCRL(in));
            } while (in.available() > 0);
        }
        if (lists.isEmpty()) {
            throw new CRLException("it holds no revocation list");
        }
        return lists;
    }

    private static Optional<X509Certificate> signerOf(X509CRL list, List<X509Certificate> trusted) throws CRLException {
        X500Principal issuer = list.getIssuerX500Principal();
        Optional<X509Certificate> signer =
                trusted.stream().filter(authority -> signed(authority, list)).findFirst();
        if (signer.isEmpty()
                && trusted.stream()
                        .map(X509Certificate::getSubjectX500Principal)
                        .anyMatch(issuer::equals)) {
            throw new CRLException("the list of " + issuer + " is not signed by the trusted authority of that name");
        }
        return signer;
    }

    private static boolean isNamedIssuer(X509Certificate authority, X509Certificate certificate) {
        return authority.getSubjectX500Principal().equals(certificate.getIssuerX500Principal());
    }

    private static boolean issued(X509Certificate authority, X509Certificate certificate) {
        try {
            certificate.verify(authority.getPublicKey());
            return true;
        } catch (GeneralSecurityException e) {
            return false;
        }
    }

    private static boolean signed(X509Certificate authority, X509CRL list) {
        if (!authority.getSubjectX500Principal().equals(list.getIssuerX500Principal())) {
            return false;
        }
        try {
            list.verify(authority.getPublicKey());
            return true;
        } catch (GeneralSecurityException e) {
            return false;
        }
    }
}
