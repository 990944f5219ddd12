package dev.klamm.tier;

import dev.klamm.metrics.Counter;
import dev.klamm.metrics.Metrics;
import dev.klamm.partition.RemoteLog;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The remote tier's metrics. A partition's figures come from its leader alone. Any thread may use it. */
final class TierMetrics {
    record Figures(String topic, long remoteBytes, long backlogBytes) {}

    final Counter uploadedBytes;
    final Counter downloadedBytes;
    final Counter writeErrors;
    final Counter readErrors;
    /** The figures of each partition that this broker leads. The partition updates and removes its own entry. */
    final Map<RemoteLog, Figures> led = new ConcurrentHashMap<>();

    TierMetrics(Metrics metrics) {
        uploadedBytes = metrics.counter("klamm_tier_uploaded_bytes_total", "Bytes of segments uploaded and recorded.");
        downloadedBytes = metrics.counter("klamm_tier_downloaded_bytes_total", "Bytes read from the remote store.");
        writeErrors = metrics.counter("klamm_tier_write_errors_total", "Uploads and deletions that failed.");
        readErrors = metrics.counter("klamm_tier_read_errors_total", "Downloads that failed or were damaged.");
        metrics.table(
                "klamm_tier_remote_bytes",
                "Bytes in the remote store, of the partitions that this broker leads.",
                table -> led.values().forEach(each -> table.add((double) each.remoteBytes(), "topic", each.topic())));
        metrics.table(
                "klamm_tier_backlog_bytes",
                "Bytes of closed segments that wait for their upload.",
                table -> led.values().forEach(each -> table.add((double) each.backlogBytes(), "topic", each.topic())));
    }
}
