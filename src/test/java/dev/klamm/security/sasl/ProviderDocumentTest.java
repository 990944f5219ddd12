package dev.klamm.security.sasl;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import dev.klamm.testing.Clients;
import dev.klamm.testing.TestCertificateAuthority;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ProviderDocumentTest {
    /** No single read times out, since a byte comes every few milliseconds. */
    @ParameterizedTest
    @ValueSource(
            strings = {"X-Endless: ", "Content-Length: 999999\r\n\r\n", "Transfer-Encoding: chunked\r\n\r\nfffff\r\n"})
    void aResponseThatNeverEndsFailsAtTheDeadlineAndLosesItsConnection(String beginning, @TempDir Path files)
            throws Exception {
        var authority = new TestCertificateAuthority(files);
        SSLContext tls = authority.clientContext(authority.issue("CN=provider"));
        try (ServerSocket provider =
                tls.getServerSocketFactory().createServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            var hungUp = CompletableFuture.runAsync(
                    () -> trickleUntilClosed(provider, "HTTP/1.1 200 OK\r\n" + beginning),
                    task -> new Thread(task).start());
            var providerDocument = new ProviderDocument(
                    URI.create("https://127.0.0.1:" + provider.getLocalPort()), tls::getSocketFactory, 700);

            assertTimeoutPreemptively(
                    Clients.TIMEOUT,
                    () -> assertThatThrownBy(() -> providerDocument.post("Basic YTpi", "a=b"))
                            .isInstanceOf(IOException.class)
                            .hasMessageContaining("700 ms"));
            assertThat(hungUp).succeedsWithin(Clients.TIMEOUT);
        }
    }

    private static void trickleUntilClosed(ServerSocket provider, String beginning) {
        try (Socket client = provider.accept()) {
            OutputStream out = client.getOutputStream();
            out.write(beginning.getBytes(US_ASCII));
            while (true) {
                out.write('x');
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(20));
            }
        } catch (IOException closed) {
            // The client has hung up.
        }
    }
}
