package dev.klamm.dashboard.resources;

import dev.klamm.http.HttpError;
import java.util.Locale;
import java.util.Objects;

/** An error as the dashboard's API writes it: its cause, and under the key {@code mend}, its fix. */
public record Problem(String code, String cause, String mend) {
    public static Problem of(HttpError httpError) {
        return new Problem(
                httpError.kind().name().toLowerCase(Locale.ROOT),
                String.valueOf(httpError.getMessage()),
                Objects.requireNonNullElse(httpError.fix(), "See /api/v1/openapi.json."));
    }
}
