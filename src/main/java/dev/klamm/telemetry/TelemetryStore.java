package dev.klamm.telemetry;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.apache.kafka.common.Uuid;

/**
 * The latest metrics of the instances that push to this broker, within a budget of memory. When that is used up,
 * whoever holds the most loses an instance, so a client that invents ids displaces only its own. Any thread may call
 * this, but an event loop should not, as it may have to wait for the lock.
 */
public final class TelemetryStore {
    static final long MIN_SILENCE_MS = 60_000;

    private static final int SILENT_INTERVALS = 3;
    private static final long MAX_BYTES = 32 << 20;
    private static final int HEAP_SHARE = 16;

    /** Clients choose their instance ids, so one user's id must not name another's instance. */
    private record Key(String user, Uuid instanceId) {
        static Key of(TelemetryClient client) {
            return new Key(client.user(), client.instanceId());
        }
    }

    private record Held(InstanceMetrics metrics, long silentAtMs) {}

    /** What a push did not get or cost others: series beyond the bounds, and instances for which there is no room. */
    record Losses(int series, int instances) {}

    private final long maxBytes;
    private final LongSupplier clockMs;
    /** In the order of their first pushes. */
    private final Map<Key, Held> instances = new LinkedHashMap<>();

    private long sizeBytes;

    public TelemetryStore() {
        this(
                Math.min(MAX_BYTES, Runtime.getRuntime().maxMemory() / HEAP_SHARE),
                () -> TimeUnit.NANOSECONDS.toMillis(System.nanoTime()));
    }

    TelemetryStore(long maxBytes, LongSupplier clockMs) {
        this.maxBytes = maxBytes;
        this.clockMs = clockMs;
    }

    public synchronized List<InstanceMetrics> all() {
        dropSilent();
        return instances.values().stream().map(Held::metrics).toList();
    }

    public synchronized void dropSilent() {
        long nowMs = clockMs.getAsLong();
        instances.values().stream()
                .filter(held -> held.silentAtMs <= nowMs)
                .toList()
                .forEach(held -> drop(held.metrics.client()));
    }

    synchronized Losses put(TelemetryClient client, MatchedSubscriptions matched, DecodedPush push, long wallClockMs) {
        if (isTakenByAnother(client)) {
            return new Losses(0, 1);
        }
        Held before = instances.get(Key.of(client));
        List<PushedSeries> sums = before == null
                ? List.of()
                : before.metrics.series().stream()
                        .filter(series -> series.isDelta() && matched.asksFor(series.name()))
                        .toList();
        var metrics = InstanceMetrics.of(client, push, sums, wallClockMs);
        long silenceMs = Math.max(MIN_SILENCE_MS, (long) SILENT_INTERVALS * matched.intervalMs());
        instances.put(Key.of(client), new Held(metrics, clockMs.getAsLong() + silenceMs));
        sizeBytes += metrics.sizeBytes() - (before == null ? 0 : before.metrics.sizeBytes());
        return new Losses(metrics.omitted(), makeRoom());
    }

    synchronized void onTerminated(TelemetryClient client) {
        if (!isTakenByAnother(client)) {
            drop(client);
        }
    }

    /** Without logins all clients are one user, so an instance also stays with its host and its client id. */
    private boolean isTakenByAnother(TelemetryClient client) {
        Held held = instances.get(Key.of(client));
        if (held != null && held.silentAtMs <= clockMs.getAsLong()) {
            drop(client);
            return false;
        }
        return held != null
                && !(held.metrics.client().host().equals(client.host())
                        && held.metrics.client().clientId().equals(client.clientId()));
    }

    private int makeRoom() {
        int dropped = 0;
        if (sizeBytes > maxBytes) {
            dropSilent();
        }
        for (; sizeBytes > maxBytes; dropped++) {
            drop(leastEntitled());
        }
        return dropped;
    }

    /** Of the user that holds the most, and of their host that does: the newest of the connection with the most. */
    private TelemetryClient leastEntitled() {
        List<InstanceMetrics> all =
                instances.values().stream().map(Held::metrics).toList();
        List<TelemetryClient> ofHost =
                largestShare(largestShare(all, TelemetryClient::user), TelemetryClient::host).stream()
                        .map(InstanceMetrics::client)
                        .toList();
        Map<Integer, Long> countByPort = ofHost.stream().collect(groupingBy(TelemetryClient::port, counting()));
        Long most = Collections.max(countByPort.values());
        return ofHost.stream()
                .filter(client -> most.equals(countByPort.get(client.port())))
                .reduce((older, newer) -> newer)
                .orElseThrow();
    }

    private static List<InstanceMetrics> largestShare(
            List<InstanceMetrics> among, Function<TelemetryClient, String> holder) {
        return Collections.max(
                among.stream()
                        .collect(groupingBy(metrics -> holder.apply(metrics.client())))
                        .values(),
                Comparator.comparingLong(share ->
                        share.stream().mapToLong(InstanceMetrics::sizeBytes).sum()));
    }

    private void drop(TelemetryClient client) {
        Held held = instances.remove(Key.of(client));
        if (held != null) {
            sizeBytes -= held.metrics.sizeBytes();
        }
    }
}
