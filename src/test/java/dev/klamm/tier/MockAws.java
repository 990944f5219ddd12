package dev.klamm.tier;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** An STS on loopback that hands out a role's credentials, and a bucket that takes only requests signed with them. */
final class MockAws implements AutoCloseable {
    static final String BUCKET = "klamm";
    static final String ROLE = "arn:aws:iam::123456789012:role/broker";
    static final String IDENTITY_TOKEN = "test-identity-token";
    static final String USER_KEY = "test-user-key";
    static final String USER_SECRET = "test-user-secret";

    private static final String ROLE_KEY = "test-role-key";
    private static final Pattern AUTHORIZATION =
            Pattern.compile("AWS4-HMAC-SHA256 Credential=([^/]+)/(\\S+), SignedHeaders=(\\S+), Signature=(\\S+)");

    /** The actions of STS and the methods of S3 that were allowed, in order. */
    final List<String> allowed = new CopyOnWriteArrayList<>();

    private final String roleSecret = UUID.randomUUID().toString();
    private final String sessionToken = UUID.randomUUID().toString();
    private final Map<String, byte[]> objects = new HashMap<>();
    private final HttpServer server;

    MockAws() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            try (exchange) {
                byte[] body = exchange.getRequestBody().readAllBytes();
                if (exchange.getRequestURI().getPath().equals("/")) {
                    serveSts(exchange, body);
                } else {
                    serveS3(exchange, body);
                }
            } catch (GeneralSecurityException e) {
                throw new IOException(e);
            }
        });
        server.start();
    }

    String endpoint() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private void serveSts(HttpExchange exchange, byte[] body) throws IOException, GeneralSecurityException {
        Map<String, String> form = new HashMap<>();
        for (String field : new String(body, UTF_8).split("&", -1)) {
            String[] parts = field.split("=", 2);
            form.put(parts[0], URLDecoder.decode(parts[1], UTF_8));
        }
        String action = form.get("Action");
        boolean known = action.equals("AssumeRole")
                ? isSigned(exchange, body, USER_KEY, USER_SECRET)
                : IDENTITY_TOKEN.equals(form.get("WebIdentityToken"));
        if (!known || !ROLE.equals(form.get("RoleArn"))) {
            respond(exchange, 403, "<ErrorResponse>" + error("AccessDenied", "Who is this?") + "</ErrorResponse>");
            return;
        }
        allowed.add(action);
        respond(exchange, 200, """
                <%1$sResponse><%1$sResult>
                  <Credentials>
                    <AccessKeyId>%2$s</AccessKeyId><SecretAccessKey>%3$s</SecretAccessKey>
                    <SessionToken>%4$s</SessionToken><Expiration>%5$s</Expiration>
                  </Credentials>
                  <AssumedRoleUser><Arn>arn:aws:sts::123456789012:assumed-role/broker/test</Arn></AssumedRoleUser>
                </%1$sResult></%1$sResponse>
                """.formatted(
                action, ROLE_KEY, roleSecret, sessionToken, Instant.now().plus(Duration.ofHours(1))));
    }

    private void serveS3(HttpExchange exchange, byte[] body) throws IOException, GeneralSecurityException {
        String path = exchange.getRequestURI().getPath();
        if (!isSigned(exchange, body, ROLE_KEY, roleSecret)
                || !sessionToken.equals(exchange.getRequestHeaders().getFirst("X-Amz-Security-Token"))) {
            respond(exchange, 403, error("SignatureDoesNotMatch", "This is not the role's signature."));
        } else if (!path.startsWith("/" + BUCKET + "/")) {
            respond(exchange, 404, error("NoSuchBucket", "The bucket does not exist."));
        } else {
            allowed.add(exchange.getRequestMethod());
            if (exchange.getRequestMethod().equals("PUT")) {
                objects.put(path, body);
            }
            respond(exchange, 200, exchange.getRequestMethod().equals("GET") ? objects.get(path) : new byte[0]);
        }
    }

    /** By Signature Version 4, for a request with no query. */
    private static boolean isSigned(HttpExchange exchange, byte[] body, String key, String secret)
            throws GeneralSecurityException {
        var headers = exchange.getRequestHeaders();
        Matcher claim = AUTHORIZATION.matcher(Objects.toString(headers.getFirst("Authorization")));
        if (!claim.matches() || !claim.group(1).equals(key)) {
            return false;
        }
        var request = new StringBuilder(exchange.getRequestMethod() + "\n" + exchange.getRequestURI() + "\n\n");
        for (String name : claim.group(3).split(";", -1)) {
            request.append(name + ":" + headers.getFirst(name) + "\n");
        }
        String payload = Objects.toString(headers.getFirst("X-Amz-Content-Sha256"), sha256(body));
        request.append("\n" + claim.group(3) + "\n" + payload);
        byte[] signingKey = ("AWS4" + secret).getBytes(UTF_8);
        for (String part : claim.group(2).split("/", -1)) {
            signingKey = hmac(signingKey, part);
        }
        String hash = sha256(request.toString().getBytes(UTF_8));
        String signed = String.join("\n", "AWS4-HMAC-SHA256", headers.getFirst("X-Amz-Date"), claim.group(2), hash);
        return HexFormat.of().formatHex(hmac(signingKey, signed)).equals(claim.group(4));
    }

    private static String sha256(byte[] bytes) throws GeneralSecurityException {
        return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(bytes));
    }

    private static byte[] hmac(byte[] key, String text) throws GeneralSecurityException {
        Mac mac = Mac.getInstance("HmacSHA256");
        mac.init(new SecretKeySpec(key, "HmacSHA256"));
        return mac.doFinal(text.getBytes(UTF_8));
    }

    private static String error(String code, String message) {
        return "<Error><Code>" + code + "</Code><Message>" + message + "</Message></Error>";
    }

    private static void respond(HttpExchange exchange, int status, String body) throws IOException {
        respond(exchange, status, body.getBytes(UTF_8));
    }

    private static void respond(HttpExchange exchange, int status, byte[] body) throws IOException {
        exchange.sendResponseHeaders(status, body.length == 0 ? -1 : body.length);
        exchange.getResponseBody().write(body);
    }
}
