package dev.klamm.security.tls;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.StartupException;
import dev.klamm.testing.TestCertificateAuthority;
import io.netty.pkitesting.X509Bundle;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RevocationListsTest {
    private final Instant later = Instant.now().plusSeconds(3600);

    @TempDir
    private Path files;

    private TestCertificateAuthority root;
    private TestCertificateAuthority intermediate;
    private X509Bundle alice;
    private X509Bundle bob;

    @BeforeEach
    void issue() {
        root = new TestCertificateAuthority(files);
        intermediate = root.intermediate();
        alice = root.issue("CN=alice").bundle();
        bob = intermediate.issue("CN=bob").bundle();
    }

    @Test
    void everyListOfAFileCountsHoweverItWasSaved() throws IOException {
        String first = root.revoke(alice);
        String second = intermediate.revoke(bob);
        for (String file : List.of(
                first + second,
                first.strip() + second.strip(),
                "\u00ef\u00bb\u00bf" + first + "Issuer: text from openssl\n" + root.authorityPem() + second + "\n\n",
                der(root.revoke(later, alice)) + der(intermediate.revoke(later, bob)))) {
            RevocationLists lists = read(file, root);

            assertThat(lists.revokedIn(alice.getCertificatePath())).contains(alice.getCertificate());
            assertThat(lists.revokedIn(bob.getCertificatePath())).contains(bob.getCertificate());
            assertThat(lists.revokedIn(intermediate.issue("CN=carol").bundle().getCertificatePath()))
                    .isEmpty();
        }
    }

    @Test
    void revokingAnIntermediateRevokesItsCertificatesEvenIfItIsTrustedAndNotSent() throws IOException {
        String file = root.revoke(intermediate.bundle());
        X509Certificate revoked = intermediate.bundle().getCertificate();

        assertThat(read(file, root).revokedIn(bob.getCertificatePath())).contains(revoked);
        assertThat(read(file, root, intermediate).revokedIn(new X509Certificate[] {bob.getCertificate()}))
                .contains(revoked);
    }

    @Test
    void anAuthorityWithNoListRevokesNothingAndIsNamed() throws IOException {
        RevocationLists lists = read(intermediate.revoke(bob), root);

        assertThat(lists.revokedIn(alice.getCertificatePath())).isEmpty();
        assertThat(lists.unlisted())
                .containsExactly(root.bundle().getCertificate().getSubjectX500Principal());
    }

    @Test
    void aListPastItsNextUpdateStaysInForceAndIsNamed() throws IOException {
        RevocationLists lists = read(der(root.revoke(Instant.now().minusSeconds(60), alice)), root);

        assertThat(lists.revokedIn(alice.getCertificatePath())).isPresent();
        assertThat(lists.revokedIn(bob.getCertificatePath())).isEmpty();
        assertThat(lists.overdueAt(Instant.now())).hasSize(1);
        assertThat(lists.overdueAt(Instant.now().minusSeconds(120))).isEmpty();
    }

    @Test
    void aListAppliesOnlyToTheKeyThatSignedIt() throws IOException {
        TestCertificateAuthority namesake = root.namesake();
        String file = namesake.revoke(alice);

        assertThat(read(file, root, namesake).revokedIn(alice.getCertificatePath()))
                .isEmpty();
        assertThatThrownBy(() -> read(file, root)).hasMessageContaining("is not signed by the trusted authority");
    }

    @Test
    void aFileThatIsNotWholeIsRefused() {
        String pem = root.revoke(alice);
        String der = der(root.revoke(later, alice));
        for (String file : List.of(
                "",
                "Not found",
                root.authorityPem(),
                pem + pem.substring(0, 100),
                pem + pem.substring(30),
                pem + "-----BEGIN X509 CRL-----\n-----END X509 CRL-----\n",
                der.substring(0, 100),
                der + der.substring(0, 100),
                der + pem,
                pem + der)) {
            assertThatThrownBy(() -> read(file, root), "%s", file)
                    .isInstanceOf(StartupException.class)
                    .hasMessageContainingAll("ssl.crl.location", "cannot be used");
        }
    }

    private RevocationLists read(String bytes, TestCertificateAuthority... trusted) throws IOException {
        Path file = Files.writeString(files.resolve("crl"), bytes, ISO_8859_1);
        return RevocationLists.NONE.reread(
                BrokerConfig.of(Map.of("ssl.crl.location", file.toString())).forListener("SSL"),
                Stream.of(trusted).map(each -> each.bundle().getCertificate()).toList());
    }

    private static String der(byte[] bytes) {
        return new String(bytes, ISO_8859_1);
    }
}
