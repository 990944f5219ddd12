package dev.klamm.monitor;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The room in one log directory.
 *
 * @param forecast null unless it will soon be full
 * @param topics the few that grow fastest or else are largest; none while there is room enough
 */
public record DiskOutlook(
        String path,
        long freeBytes,
        long reserveBytes,
        boolean refusesWrites,
        @Nullable Forecast forecast,
        List<TopicUse> topics) {
    private static final double NEARLY_FULL = 0.9;

    /** {@code byTopics} is false if the logs account for less than half of what the disk loses. */
    public record Forecast(long fullInMs, long bytesPerSecond, boolean byTopics) {}

    public record TopicUse(String name, long sizeBytes, long bytesPerSecond) {}

    public static boolean isNearlyFull(long freeBytes, long totalBytes) {
        return totalBytes > 0 && (double) (totalBytes - freeBytes) >= NEARLY_FULL * (double) totalBytes;
    }
}
