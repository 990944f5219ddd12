package dev.klamm.config;

/**
 * A value that someone gave to a key, not yet checked.
 *
 * @param origin where to look for it, as in "conf/broker.json, line 4"
 */
record Assignment(String key, String value, Source source, String origin) {
    private static final int MAX_SHOWN_CHARS = 120;

    /** Quotes a user's text for a message, on one line of bounded length. */
    static String quote(String text) {
        String shown = text.length() > MAX_SHOWN_CHARS ? text.substring(0, MAX_SHOWN_CHARS) + "..." : text;
        return '"' + shown.replaceAll("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]", "?") + '"';
    }
}
