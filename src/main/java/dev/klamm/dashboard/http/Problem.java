package dev.klamm.dashboard.http;

import java.util.Locale;
import java.util.Objects;

/** A refusal as the dashboard's API writes it: why something is refused, and what to do about it. */
public record Problem(String code, String cause, String mend) {
    public static Problem of(Refusal refusal) {
        return new Problem(
                refusal.kind().name().toLowerCase(Locale.ROOT),
                String.valueOf(refusal.getMessage()),
                Objects.requireNonNullElse(refusal.fix(), "See /api/v1/openapi.json."));
    }
}
