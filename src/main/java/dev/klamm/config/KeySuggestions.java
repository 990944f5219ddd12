package dev.klamm.config;

import java.util.Collection;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/** Tells a slip of the hand from a key that belongs to someone else. */
final class KeySuggestions {
    private static final int CHARS_PER_TYPO = 6;
    private static final int MAX_TYPOS = 3;
    private static final Pattern UNIT =
            Pattern.compile("\\.(ms|millis|s|secs?|seconds?|mins?|minutes?|hours?|days?|bytes?|[kmg]b|size)$");

    private KeySuggestions() {}

    /** The known key that differs from this one by a few letters, or else only in its unit. */
    static Optional<String> nearest(String key, Collection<String> known) {
        String typed = plain(key);
        Optional<String> nearest = Optional.empty();
        int fewestSlips = Math.min(MAX_TYPOS, Math.max(1, typed.length() / CHARS_PER_TYPO)) + 1;
        for (String candidate : known) {
            if (Math.abs(candidate.length() - typed.length()) < fewestSlips) {
                int slips = distance(typed, plain(candidate));
                if (slips < fewestSlips) {
                    fewestSlips = slips;
                    nearest = Optional.of(candidate);
                }
            }
        }
        String stem = withoutUnit(typed);
        return nearest.or(() -> known.stream()
                .filter(candidate -> withoutUnit(candidate).equals(stem))
                .findFirst());
    }

    private static String plain(String key) {
        return key.toLowerCase(Locale.ROOT).replace('_', '.').replace('-', '.');
    }

    private static String withoutUnit(String key) {
        return UNIT.matcher(key).replaceFirst("");
    }

    /** Edit distance, in which swapping two neighbours counts as one slip. */
    private static int distance(String from, String to) {
        int[][] slips = new int[from.length() + 1][to.length() + 1];
        for (int i = 0; i <= from.length(); i++) {
            for (int j = 0; j <= to.length(); j++) {
                if (i == 0 || j == 0) {
                    slips[i][j] = i + j;
                    continue;
                }
                int replaced = slips[i - 1][j - 1] + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
                slips[i][j] = Math.min(replaced, Math.min(slips[i - 1][j], slips[i][j - 1]) + 1);
                if (i > 1
                        && j > 1
                        && from.charAt(i - 1) == to.charAt(j - 2)
                        && from.charAt(i - 2) == to.charAt(j - 1)) {
                    slips[i][j] = Math.min(slips[i][j], slips[i - 2][j - 2] + 1);
                }
            }
        }
        return slips[from.length()][to.length()];
    }
}
