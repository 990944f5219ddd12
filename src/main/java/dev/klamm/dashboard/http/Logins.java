package dev.klamm.dashboard.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.Settings;
import io.vertx.core.http.Cookie;
import io.vertx.core.http.CookieSameSite;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Base64;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Who is logged in to this broker, by cookie or by basic authentication. Logins end with the process. */
final class Logins {
    private static final int MAX_REMEMBERED = 1000;
    private static final Duration LOGIN_LASTS = Duration.ofHours(12);
    private static final int MAX_FAILURES = 10;
    private static final Duration FAILURES_LAST = Duration.ofMinutes(1);
    private static final int TOKEN_BYTES = 32;
    private static final String BASIC = "Basic ";

    private record Failures(int count, long sinceNanos) {}

    private final String username;
    private final @Nullable String password;
    /** Browsers share cookies between ports, and so between the brokers of one host. */
    private final String cookieName;

    private final Map<String, Long> sinceNanosByToken = new LinkedHashMap<>();
    private final Map<String, Failures> failuresByAddress = new LinkedHashMap<>();

    Logins(BrokerConfig config, int brokerId) {
        username = config.get(Settings.DASHBOARD_USERNAME);
        password = config.find(Settings.DASHBOARD_PASSWORD)
                .filter(text -> !text.isEmpty())
                .orElse(null);
        cookieName = "klamm-session-" + brokerId;
    }

    boolean isEnabled() {
        return password != null;
    }

    @Nullable
    String userOf(HttpServerRequest request) {
        String authorization = request.getHeader(HttpHeaders.AUTHORIZATION);
        if (isEnabled() && authorization != null && authorization.regionMatches(true, 0, BASIC, 0, BASIC.length())) {
            String[] given = decode(authorization.substring(BASIC.length())).split(":", 2);
            return verify(request, given[0], given.length > 1 ? given[1] : "");
        }
        Cookie cookie = request.getCookie(cookieName);
        Long sinceNanos = cookie == null ? null : sinceNanosByToken.get(cookie.getValue());
        return sinceNanos != null && isWithin(LOGIN_LASTS, sinceNanos) ? username : null;
    }

    String logIn(HttpServerRequest request, String givenName, String givenPassword) {
        String user = verify(request, givenName, givenPassword);
        var random = new byte[TOKEN_BYTES];
        new SecureRandom().nextBytes(random);
        String token = HexFormat.of().formatHex(random);
        remember(sinceNanosByToken, token, System.nanoTime());
        setCookie(request, token, LOGIN_LASTS);
        return user;
    }

    void logOut(HttpServerRequest request) {
        Cookie cookie = request.getCookie(cookieName);
        if (cookie != null) {
            sinceNanosByToken.remove(cookie.getValue());
            setCookie(request, "", Duration.ZERO);
        }
    }

    private String verify(HttpServerRequest request, String givenName, String givenPassword) {
        String address = request.remoteAddress().hostAddress();
        Failures failures = failuresByAddress.get(address);
        if (failures == null || !isWithin(FAILURES_LAST, failures.sinceNanos())) {
            failures = new Failures(0, System.nanoTime());
        }
        if (failures.count() >= MAX_FAILURES) {
            throw Problem.Kind.TOO_MANY_REQUESTS.because(
                    "Too many logins from " + address + " have failed.", "Wait a minute.");
        }
        boolean rightName = matches(givenName, username);
        boolean rightPassword = password != null && matches(givenPassword, password);
        if (!rightName || !rightPassword) {
            remember(failuresByAddress, address, new Failures(failures.count() + 1, failures.sinceNanos()));
            throw Problem.Kind.WRONG_LOGIN.because(
                    "The name or the password is wrong.",
                    "Use this broker's dashboard.username and dashboard.password.");
        }
        return username;
    }

    private void setCookie(HttpServerRequest request, String value, Duration lasts) {
        String origin = request.getHeader(HttpHeaders.ORIGIN);
        request.response()
                .addCookie(Cookie.cookie(cookieName, value)
                        .setPath("/")
                        .setMaxAge(lasts.toSeconds())
                        .setHttpOnly(true)
                        .setSecure(request.isSSL() || (origin != null && origin.startsWith("https:")))
                        .setSameSite(CookieSameSite.STRICT));
    }

    /** The time that this takes depends on the given text alone. */
    private static boolean matches(String given, String secret) {
        return MessageDigest.isEqual(given.getBytes(UTF_8), secret.getBytes(UTF_8));
    }

    private static String decode(String base64) {
        try {
            return new String(Base64.getDecoder().decode(base64.strip()), UTF_8);
        } catch (IllegalArgumentException malformed) {
            return "";
        }
    }

    private static boolean isWithin(Duration span, long sinceNanos) {
        return System.nanoTime() - sinceNanos < span.toNanos();
    }

    private static <V> void remember(Map<String, V> oldestFirst, String key, V value) {
        oldestFirst.put(key, value);
        if (oldestFirst.size() > MAX_REMEMBERED) {
            oldestFirst.remove(oldestFirst.keySet().iterator().next());
        }
    }
}
