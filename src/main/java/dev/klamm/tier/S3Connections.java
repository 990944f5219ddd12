package dev.klamm.tier;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.net.URI;
import java.util.Base64;
import java.util.Locale;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLSocketFactory;
import software.amazon.awssdk.http.urlconnection.ProxyConfiguration;
import software.amazon.awssdk.http.urlconnection.UrlConnectionFactory;

/**
 * Creates connections that the SDK can abort at a request's deadline. It cannot abort its own under TLS: closing the
 * socket waits for a blocked write, unless SO_LINGER is set. The SDK has no option for that, and a custom factory must
 * also set the timeouts and the proxy.
 */
final class S3Connections implements UrlConnectionFactory {
    private static final int CONNECT_TIMEOUT_MS = 3_000;
    private static final int SILENCE_TIMEOUT_MS = 20_000;
    private static final int LINGER_SECONDS = 1;

    /** From the system properties and the environment. */
    private final ProxyConfiguration proxy = ProxyConfiguration.builder().build();
    /** The JDK reuses a connection only for the same factory. */
    private final SSLSocketFactory sockets = new LingeringSockets();

    @Override
    public HttpURLConnection createConnection(URI uri) {
        try {
            HttpURLConnection connection = open(uri);
            connection.setConnectTimeout(CONNECT_TIMEOUT_MS);
            connection.setReadTimeout(SILENCE_TIMEOUT_MS);
            if (connection instanceof HttpsURLConnection https) {
                https.setSSLSocketFactory(sockets);
            }
            return connection;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private HttpURLConnection open(URI uri) throws IOException {
        String host = uri.getHost().toLowerCase(Locale.ROOT);
        if (proxy.host() == null || proxy.nonProxyHosts().stream().anyMatch(host::matches)) {
            return (HttpURLConnection) uri.toURL().openConnection();
        }
        var through = new Proxy(Proxy.Type.HTTP, InetSocketAddress.createUnresolved(proxy.host(), proxy.port()));
        var connection = (HttpURLConnection) uri.toURL().openConnection(through);
        if (proxy.username() != null && proxy.password() != null) {
            byte[] login = (proxy.username() + ":" + proxy.password()).getBytes(UTF_8);
            connection.addRequestProperty(
                    "Proxy-Authorization", "Basic " + Base64.getEncoder().encodeToString(login));
        }
        return connection;
    }

    private static final class LingeringSockets extends SSLSocketFactory {
        private final SSLSocketFactory standard = (SSLSocketFactory) SSLSocketFactory.getDefault();

        @Override
        public Socket createSocket() throws IOException {
            return lingering(standard.createSocket());
        }

        @Override
        public Socket createSocket(Socket plain, String host, int port, boolean autoClose) throws IOException {
            return lingering(standard.createSocket(plain, host, port, autoClose));
        }

        @Override
        public Socket createSocket(String host, int port) throws IOException {
            return lingering(standard.createSocket(host, port));
        }

        @Override
        public Socket createSocket(String host, int port, InetAddress local, int localPort) throws IOException {
            return lingering(standard.createSocket(host, port, local, localPort));
        }

        @Override
        public Socket createSocket(InetAddress host, int port) throws IOException {
            return lingering(standard.createSocket(host, port));
        }

        @Override
        public Socket createSocket(InetAddress host, int port, InetAddress local, int localPort) throws IOException {
            return lingering(standard.createSocket(host, port, local, localPort));
        }

        @Override
        public String[] getDefaultCipherSuites() {
            return standard.getDefaultCipherSuites();
        }

        @Override
        public String[] getSupportedCipherSuites() {
            return standard.getSupportedCipherSuites();
        }

        private static Socket lingering(Socket socket) throws IOException {
            socket.setSoLinger(true, LINGER_SECONDS);
            return socket;
        }
    }
}
