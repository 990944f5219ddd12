package dev.klamm.http;

import dev.klamm.json.JsonMapper;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.json.DecodeException;
import io.vertx.core.json.Json;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.RoutingContext;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One request that has passed the {@link HttpAccessControl}. Invalid input throws an {@link HttpError}. */
public final class HttpCall {
    private final RoutingContext exchange;
    private final String contentType;
    private final HttpCaller caller;
    private final List<String> subjects = new ArrayList<>();

    HttpCall(RoutingContext exchange, String contentType, HttpCaller caller) {
        this.exchange = exchange;
        this.contentType = contentType;
        this.caller = caller;
    }

    public HttpCaller caller() {
        return caller;
    }

    /** Tells the audit log what the request changes, where the URL does not show it. The text must hold no secret. */
    public void addAuditSubject(String subject) {
        subjects.add(subject);
    }

    List<String> subjects() {
        return subjects.isEmpty() ? List.of(Objects.toString(exchange.request().query(), "")) : subjects;
    }

    /** A parameter of the path or the query. */
    public @Nullable String find(String name) {
        return find(exchange, name);
    }

    static @Nullable String find(RoutingContext exchange, String name) {
        String inPath = exchange.pathParam(name);
        return inPath != null ? inPath : exchange.queryParams().get(name);
    }

    public String text(String name) {
        return required(name, find(name));
    }

    public @Nullable Long findLong(String name) {
        String text = find(name);
        return text == null ? null : parse(name, text, Long.MAX_VALUE);
    }

    public @Nullable Integer findInt(String name) {
        String text = find(name);
        return text == null ? null : (int) parse(name, text, Integer.MAX_VALUE);
    }

    public int integer(String name) {
        return required(name, findInt(name));
    }

    public boolean flag(String name) {
        return "true".equals(choice(name, List.of("true", "false")));
    }

    public @Nullable String choice(String name, Collection<String> choices) {
        String text = find(name);
        if (text != null && !choices.contains(text)) {
            throw HttpError.badRequest(
                    name + " cannot be \"" + text + "\".", "Use one of " + String.join(", ", choices) + ".");
        }
        return text;
    }

    /** Requires JSON's content type against CSRF: other sites can make a browser send forms and text, but not JSON. */
    public <T extends Record> T body(Class<T> type) {
        String given = exchange.request().getHeader(HttpHeaders.CONTENT_TYPE);
        if (given == null || !given.split(";", -1)[0].strip().equalsIgnoreCase(contentType)) {
            throw HttpError.Kind.UNSUPPORTED_MEDIA_TYPE.because(
                    "The body is not marked as JSON.", "Send Content-Type: " + contentType + ".");
        }
        JsonObject json = parseBody();
        try {
            return JsonMapper.readStrictly(json, type);
        } catch (DecodeException e) {
            throw HttpError.violatesSpec(HttpError.Kind.BAD_REQUEST, e.getMessage() + ".");
        }
    }

    /** The host by which the caller reached this broker. */
    public String host() {
        return HttpAccessControl.hostOf(exchange.request());
    }

    public HttpServerRequest request() {
        return exchange.request();
    }

    public static <T> T required(String name, @Nullable T value) {
        if (value == null) {
            throw HttpError.violatesSpec(HttpError.Kind.BAD_REQUEST, name + " is missing.");
        }
        return value;
    }

    public static long offset(String name, @Nullable String text) {
        return parse(name, required(name, text), Long.MAX_VALUE);
    }

    /** A number from 1 to {@code max}, or if none is given, {@code otherwise}. */
    public static int positive(String name, @Nullable Integer given, int max, int otherwise) {
        if (given != null && (given < 1 || given > max)) {
            throw HttpError.badRequest(name + " is " + given + ".", "Give a number from 1 to " + max + ".");
        }
        return given == null ? otherwise : given;
    }

    /** A request that loses data must repeat the name of the topic, group or user that it acts on. */
    public static void requireConfirmation(@Nullable String given, String name) {
        if (!name.equals(given)) {
            throw HttpError.Kind.CONFIRMATION_NEEDED.because(
                    "Nothing was changed, since this cannot be undone.", "Set confirm to \"" + name + "\".");
        }
    }

    private JsonObject parseBody() {
        Buffer body = exchange.body().buffer();
        try {
            if (body != null && Json.decodeValue(body) instanceof JsonObject json) {
                return json;
            }
        } catch (DecodeException malformed) {
            // The parser's message would quote the body, which may hold a password.
        }
        throw HttpError.violatesSpec(HttpError.Kind.BAD_REQUEST, "The body is not a JSON object.");
    }

    private static long parse(String name, String text, long max) {
        try {
            long value = Long.parseLong(text);
            if (value >= 0 && value <= max) {
                return value;
            }
        } catch (NumberFormatException notANumber) {
            // Rejected below, like a number that is out of range.
        }
        throw HttpError.badRequest(name + " cannot be \"" + text + "\".", "Give a whole number from 0 to " + max + ".");
    }
}
