package dev.klamm.tier;

import java.util.HexFormat;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The name of a segment's objects, or of a manifest, within a partition's folder: {@code OFFSET-TERM-RANDOM.KIND}.
 *
 * @param term the {@link RemoteLogHead#term} of the leader that wrote it
 */
record ObjectName(long offset, long term, long random) {
    static final String LOG = ".log";
    static final String INDEX = ".index";
    static final String SNAPSHOT = ".snapshot";
    static final String MANIFEST = ".manifest";

    private static final int OFFSET_DIGITS = 20;
    private static final Pattern KEY = Pattern.compile(".*/(\\d{20})-(\\d{1,18})-(\\p{XDigit}{16})\\.[a-z]+");

    static ObjectName fresh(long offset, long term) {
        return new ObjectName(offset, term, UUID.randomUUID().getLeastSignificantBits());
    }

    /** Null for a key that Klamm did not make. */
    static @Nullable ObjectName of(String key) {
        Matcher parts = KEY.matcher(key);
        return parts.matches() && parts.group(1).startsWith("0")
                ? new ObjectName(
                        Long.parseUnsignedLong(parts.group(1)),
                        Long.parseLong(parts.group(2)),
                        HexFormat.fromHexDigitsToLong(parts.group(3)))
                : null;
    }

    String key(String folder, String kind) {
        String digits = Long.toString(offset);
        return folder + "0".repeat(OFFSET_DIGITS - digits.length()) + digits + "-" + term + "-"
                + HexFormat.of().toHexDigits(random) + kind;
    }
}
