package dev.klamm.metrics;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What each pair of a user and a client id asked of this broker. Clients choose their ids, so the pairs are bounded.
 * Past {@link #MAX_PAIRS}, a user's further ids share one entry, and past {@link #MAX_USERS} such entries, all further
 * users share one. Any thread may call this.
 */
public final class ClientTraffic {
    /** The name of a shared entry. No user or client has it, since {@link #labelOf} puts theirs in quotes. */
    public static final String OTHERS = "(others)";

    static final int MAX_PAIRS = 900;
    static final int MAX_USERS = Metrics.MAX_SERIES_PER_NAME - MAX_PAIRS - 1;
    static final long MAX_IDLE_NANOS = TimeUnit.MINUTES.toNanos(10);

    /** Control characters, and halves of a surrogate pair, which UTF-8 cannot hold. */
    private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Cs}]");

    /** The names as they are shown. Those that are shown alike share an entry, since a series may not repeat. */
    public record Key(String user, String clientId) {}

    /** The bytes are those of record batches, as in {@link TopicTraffic}. */
    public record Counts(Counter requests, Counter recordsIn, Counter bytesIn, Counter bytesOut, Counter throttledMs) {}

    private static final class Entry {
        final Counts counts = new Counts(new Counter(), new Counter(), new Counter(), new Counter(), new Counter());
        long lastActivity = -1;
        long activeNanos;
    }

    private final Map<Key, Entry> entries = new ConcurrentHashMap<>();
    private int pairCount;
    private int userCount;

    /** Rises whenever entries are removed. Each {@link Cache} may then hold a removed one, or now get its own. */
    private volatile int generation;

    /** One connection's last lookup, so that a request costs two comparisons. For that connection's loop. */
    public final class Cache {
        private final Supplier<String> user;
        private String cachedClientId = "";
        private int cachedGeneration;
        private @Nullable Counts counts;

        private Cache(Supplier<String> user) {
            this.user = user;
        }

        public Counts of(String clientId) {
            int current = generation;
            if (counts == null || cachedGeneration != current || !cachedClientId.equals(clientId)) {
                counts = entryFor(new Key(labelOf(user.get()), labelOf(clientId))).counts;
                cachedClientId = clientId;
                cachedGeneration = current;
            }
            return counts;
        }
    }

    /** The user must not change after the first lookup. */
    public Cache newCache(Supplier<String> user) {
        return new Cache(user);
    }

    public void forEach(BiConsumer<Key, Counts> action) {
        entries.forEach((key, entry) -> action.accept(key, entry.counts));
    }

    /** Removes the entries that the calls of the last {@link #MAX_IDLE_NANOS} have all found unchanged. */
    public synchronized void expireIdle(long nowNanos) {
        int sizeBefore = entries.size();
        entries.forEach((key, entry) -> {
            Counts counts = entry.counts;
            long activity = counts.requests.value() + counts.bytesIn.value() + counts.bytesOut.value();
            if (activity != entry.lastActivity) {
                entry.lastActivity = activity;
                entry.activeNanos = nowNanos;
            } else if (nowNanos - entry.activeNanos >= MAX_IDLE_NANOS) {
                entries.remove(key);
                count(key, -1);
            }
        });
        if (entries.size() < sizeBefore) {
            generation = generation + 1;
        }
    }

    public void exportTo(Metrics metrics) {
        export(metrics, "klamm_client_requests_total", "Requests of a client.", Counts::requests, 1);
        export(metrics, "klamm_client_records_in_total", "Records that a client appended.", Counts::recordsIn, 1);
        export(metrics, "klamm_client_bytes_in_total", "Bytes of batches that a client appended.", Counts::bytesIn, 1);
        export(metrics, "klamm_client_bytes_out_total", "Bytes of batches sent to a client.", Counts::bytesOut, 1);
        export(
                metrics,
                "klamm_client_throttled_seconds_total",
                "Time for which quotas made a client's connections wait.",
                Counts::throttledMs,
                1000);
    }

    private void export(Metrics metrics, String name, String help, Function<Counts, Counter> counter, double divisor) {
        metrics.table(
                name,
                help,
                table -> forEach((key, counts) -> table.add(
                        (double) counter.apply(counts).value() / divisor,
                        "user",
                        key.user,
                        "client_id",
                        key.clientId)));
    }

    private Entry entryFor(Key key) {
        Entry known = entries.get(key);
        return known != null ? known : admit(key);
    }

    private synchronized Entry admit(Key wanted) {
        Key key = wanted;
        if (pairCount == MAX_PAIRS && !entries.containsKey(key)) {
            key = new Key(wanted.user, OTHERS);
            if (userCount == MAX_USERS && !entries.containsKey(key)) {
                key = new Key(OTHERS, OTHERS);
            }
        }
        return entries.computeIfAbsent(key, absent -> {
            count(absent, 1);
            return new Entry();
        });
    }

    private void count(Key key, int change) {
        if (!key.clientId.equals(OTHERS)) {
            pairCount += change;
        } else if (!key.user.equals(OTHERS)) {
            userCount += change;
        }
    }

    /** A name that a client chose, made short and printable. */
    public static String labelOf(String name) {
        return name.equals(OTHERS)
                ? '"' + name + '"'
                : UNPRINTABLE.matcher(MetricTable.shorten(name)).replaceAll("\uFFFD");
    }
}
