package dev.klamm.security.sasl;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.klamm.config.ListenerSettings;
import dev.klamm.config.Setting;
import dev.klamm.security.tls.ForeignServers;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.net.URLConnection;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLSocketFactory;

/** A small document of an identity provider, behind an https: or a file: URL. Its calls block. */
record Resource(URI uri, SSLSocketFactory sockets) {
    private static final int TIMEOUT_MS = 10_000;
    private static final int MAX_BYTES = 1024 * 1024;

    static Resource named(ListenerSettings settings, Setting<String> url) {
        String text = settings.find(url).orElse("");
        try {
            URI uri = URI.create(text);
            if (text.startsWith("https://") || text.startsWith("file:")) {
                return new Resource(uri, ForeignServers.sockets(settings));
            }
        } catch (IllegalArgumentException e) {
            // Refused below.
        }
        throw settings.refuse(
                url,
                "must be a URL for OAUTHBEARER on the listener " + settings.listenerName(),
                "Give one that starts with https:// or file:. Unsigned tokens and plain HTTP are not accepted.");
    }

    boolean isFile() {
        return uri.getScheme().equals("file");
    }

    String get() throws IOException {
        return read(open());
    }

    String post(String authorization, String form) throws IOException {
        URLConnection connection = open();
        connection.setRequestProperty("Authorization", authorization);
        connection.setRequestProperty("Content-Type", "application/x-www-form-urlencoded");
        connection.setDoOutput(true);
        try (OutputStream out = connection.getOutputStream()) {
            out.write(form.getBytes(UTF_8));
        }
        return read(connection);
    }

    private URLConnection open() throws IOException {
        URLConnection connection = uri.toURL().openConnection();
        connection.setConnectTimeout(TIMEOUT_MS);
        connection.setReadTimeout(TIMEOUT_MS);
        if (connection instanceof HttpsURLConnection https) {
            https.setSSLSocketFactory(sockets);
            https.setInstanceFollowRedirects(false);
            https.setRequestProperty("Accept", "application/json");
            https.setRequestProperty("Connection", "close"); // The JDK would keep it open, with a thread.
        }
        return connection;
    }

    private static String read(URLConnection connection) throws IOException {
        try (InputStream in = connection.getInputStream()) {
            return new String(in.readNBytes(MAX_BYTES), UTF_8);
        }
    }
}
