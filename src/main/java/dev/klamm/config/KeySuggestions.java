package dev.klamm.config;

import java.util.Collection;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/** Suggests the intended key for a misspelt one, which distinguishes a typo from another program's key. */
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
        int fewestEdits = Math.min(MAX_TYPOS, Math.max(1, typed.length() / CHARS_PER_TYPO)) + 1;
        for (String candidate : known) {
            if (Math.abs(candidate.length() - typed.length()) < fewestEdits) {
                int edits = distance(typed, plain(candidate));
                if (edits < fewestEdits) {
                    fewestEdits = edits;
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

    /** Edit distance, in which swapping two adjacent characters counts as one edit. */
    private static int distance(String from, String to) {
        int[][] edits = new int[from.length() + 1][to.length() + 1];
        for (int i = 0; i <= from.length(); i++) {
            for (int j = 0; j <= to.length(); j++) {
                if (i == 0 || j == 0) {
                    edits[i][j] = i + j;
                    continue;
                }
                int replaced = edits[i - 1][j - 1] + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
                edits[i][j] = Math.min(replaced, Math.min(edits[i - 1][j], edits[i][j - 1]) + 1);
                if (i > 1
                        && j > 1
                        && from.charAt(i - 1) == to.charAt(j - 2)
                        && from.charAt(i - 2) == to.charAt(j - 1)) {
                    edits[i][j] = Math.min(edits[i][j], edits[i - 2][j - 2] + 1);
                }
            }
        }
        return edits[from.length()][to.length()];
    }
}
