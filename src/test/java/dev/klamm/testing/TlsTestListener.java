package dev.klamm.testing;

import java.io.IOException;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.SSLContext;

/** A second listener for a single broker, with TLS as the system sets it up by default. */
public final class TlsTestListener {
    private static final String PASSWORD = "benchmark";

    private final int port = Ports.free();
    private final Path keyStore;
    private final SSLContext client;

    public TlsTestListener(Path directory) {
        var authority = new TestCertificateAuthority(directory);
        keyStore = authority.issue("CN=broker").keyStore("PKCS12", PASSWORD);
        client = authority.clientContext();
    }

    List<String> addTo(List<String> settings) {
        List<String> all = new ArrayList<>(settings);
        all.replaceAll(line -> line.matches("(advertised\\.)?listeners=.*") ? line + ",SSL://127.0.0.1:" + port : line);
        all.addAll(List.of(
                "listener.security.protocol.map=PLAINTEXT:PLAINTEXT,SSL:SSL,CONTROLLER:PLAINTEXT",
                "ssl.keystore.type=PKCS12",
                "ssl.keystore.location=" + keyStore,
                "ssl.keystore.password=" + PASSWORD));
        return all;
    }

    public Socket connect() throws IOException {
        Socket socket = client.getSocketFactory().createSocket("127.0.0.1", port);
        socket.setTcpNoDelay(true);
        socket.setSoTimeout(BlockingConnection.DEFAULT_TIMEOUT_MS);
        return socket;
    }
}
