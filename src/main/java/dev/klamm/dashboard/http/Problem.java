package dev.klamm.dashboard.http;

import java.util.Locale;

/** Why something is refused, and what to do about it. */
public record Problem(String code, String cause, String mend) {
    /** The kinds of problem, each with its HTTP status. */
    public enum Kind {
        BAD_REQUEST(400),
        CONFIRMATION_NEEDED(400),
        LOGIN_NEEDED(401),
        WRONG_LOGIN(401),
        LOGIN_NOT_CONFIGURED(403),
        FOREIGN_HOST(403),
        FOREIGN_ORIGIN(403),
        READ_ONLY(403),
        FORBIDDEN(403),
        NOT_FOUND(404),
        METHOD_NOT_ALLOWED(405),
        CONFLICT(409),
        TOO_LARGE(413),
        UNSUPPORTED_MEDIA_TYPE(415),
        TOO_MANY_REQUESTS(429),
        INTERNAL(500),
        UNAVAILABLE(503);

        final int status;

        Kind(int status) {
            this.status = status;
        }

        public Refusal because(String cause, String mend) {
            return new Refusal(status, new Problem(name().toLowerCase(Locale.ROOT), cause, mend));
        }
    }
}
