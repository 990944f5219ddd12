package dev.klamm.ops;

import java.util.Locale;

/** Counts, sizes and durations, written for people to read. */
public final class Quantities {
    private static final String PREFIXES = "KMGTPE";

    private Quantities() {}

    /** As in "1 topic" and "2 topics". */
    public static String count(long count, String noun) {
        return count + " " + noun + (count == 1 ? "" : "s");
    }

    public static String size(long bytes) {
        if (bytes < 1024) {
            return bytes + " B";
        }
        int power = (63 - Long.numberOfLeadingZeros(bytes)) / 10;
        return String.format(Locale.ROOT, "%.1f %ciB", bytes / Math.pow(1024, power), PREFIXES.charAt(power - 1));
    }

    public static String duration(long ms) {
        long seconds = (ms + 999) / 1000;
        if (seconds < 120) {
            return seconds + " s";
        } else if (seconds < 7200) {
            return seconds / 60 + " min";
        }
        long hours = seconds / 3600;
        return hours < 48 ? hours + " h " + seconds / 60 % 60 + " min" : hours / 24 + " days";
    }
}
