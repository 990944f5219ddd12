package dev.klamm.network.limit;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.Listener;
import dev.klamm.config.ListenerSettings;
import dev.klamm.config.PerIpConnectionOverrides;
import dev.klamm.config.Settings;
import dev.klamm.config.StartupException;
import dev.klamm.quota.ClientQuotaManager;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Decides which new connections are accepted. All event loops share it.
 *
 * <p>Clients must not be able to lock brokers out. So a dedicated inter-broker listener is exempt from the broker-wide
 * count and rate. Also, an inter-broker listener, dedicated or not, accepts up to {@link #SPARE_SLOTS} connections
 * beyond the limits. Those are soon closed unless they turn out to be from brokers.
 */
public final class ConnectionQuotas {
    public static final int SPARE_SLOTS = 256;
    /** Clients time out after 30 s, so a longer wait would spend the rate on connections that have gone. */
    public static final int MAX_WAIT_MS = 20_000;

    private static final String OVER_QUOTA = "its address connects more often than its connection_creation_rate allows";

    /**
     * The decision on one new connection.
     *
     * @param waitMs how long the connection's first request has to wait
     * @param exceededLimit the limit that the connection is over, if any
     * @param accepted false if the connection has to be closed
     */
    public record Slot(
            String listener,
            InetAddress address,
            int waitMs,
            @Nullable String exceededLimit,
            boolean accepted) {
        public boolean isOverQuota() {
            return OVER_QUOTA.equals(exceededLimit);
        }
    }

    private final ClientQuotaManager quotas;
    private final String interBrokerListener;
    private final boolean hasOtherListeners;
    private final int maxTotal;
    private final int maxPerAddress;
    private final Map<String, Integer> maxByListener = new HashMap<>();
    private final Map<InetAddress, Integer> maxByAddress = new HashMap<>();
    private final Map<String, List<ConnectionRate>> ratesByListener = new HashMap<>();

    private final Map<String, Integer> countByListener = new HashMap<>();
    private final Map<InetAddress, Integer> countByAddress = new HashMap<>();
    private int totalCount;
    private int spareSlotsInUse;

    /** Blocks while it resolves the host names in {@code max.connections.per.ip.overrides}. */
    public ConnectionQuotas(BrokerConfig config, ClientQuotaManager quotas, int maxSockets) {
        this.quotas = quotas;
        interBrokerListener = config.interBrokerListenerName();
        hasOtherListeners = config.listeners().size() > 1;
        maxTotal = Math.min(config.get(Settings.MAX_CONNECTIONS), maxSockets);
        maxPerAddress = config.get(Settings.MAX_CONNECTIONS_PER_IP);
        var brokerRate = new ConnectionRate(config.get(Settings.MAX_CONNECTION_CREATION_RATE), config);
        for (Listener listener : config.listeners()) {
            ListenerSettings own = config.forListener(listener.name());
            if (own.isOwn(Settings.MAX_CONNECTIONS)) {
                maxByListener.put(listener.name(), own.get(Settings.MAX_CONNECTIONS));
            }
            List<ConnectionRate> rates = new ArrayList<>();
            if (!isReservedForBrokers(listener.name())) {
                rates.add(brokerRate);
            }
            if (own.isOwn(Settings.MAX_CONNECTION_CREATION_RATE)) {
                rates.add(new ConnectionRate(own.get(Settings.MAX_CONNECTION_CREATION_RATE), config));
            }
            ratesByListener.put(listener.name(), rates);
        }
        PerIpConnectionOverrides.parse(config.get(Settings.MAX_CONNECTIONS_PER_IP_OVERRIDES))
                .forEach((host, max) -> {
                    for (InetAddress address : addressesOf(host)) {
                        maxByAddress.put(address, max);
                    }
                });
    }

    public synchronized Slot acquire(String listener, InetAddress address, long nowNanos) {
        List<ConnectionRate> rates = ratesByListener.getOrDefault(listener, List.of());
        long rateWaitMs =
                rates.stream().mapToLong(rate -> rate.waitMs(nowNanos)).max().orElse(0);
        String exceeded = rateWaitMs > MAX_WAIT_MS
                ? "max.connection.creation.rate would have it wait for more than " + MAX_WAIT_MS + " ms"
                : exceededLimit(listener, address);
        if (exceeded == null) {
            OptionalInt waitMs = quotas.onConnection(address, nowNanos);
            if (waitMs.isPresent()) {
                addToCounts(listener, address, 1);
                rates.forEach(rate -> rate.count(nowNanos));
                return new Slot(listener, address, Math.max((int) rateWaitMs, waitMs.getAsInt()), null, true);
            }
            exceeded = OVER_QUOTA;
        }
        boolean spare = listener.equals(interBrokerListener) && spareSlotsInUse < SPARE_SLOTS;
        spareSlotsInUse += spare ? 1 : 0;
        return new Slot(listener, address, 0, exceeded, spare);
    }

    /** To be called once for each accepted slot. */
    public synchronized void release(Slot slot) {
        if (slot.exceededLimit() == null) {
            addToCounts(slot.listener(), slot.address(), -1);
        } else {
            spareSlotsInUse--;
        }
    }

    private @Nullable String exceededLimit(String listener, InetAddress address) {
        int fromAddress = countByAddress.getOrDefault(address, 0);
        if (fromAddress >= maxByAddress.getOrDefault(address, maxPerAddress)) {
            return "its address has " + fromAddress + " connections, all that max.connections.per.ip"
                    + (maxByAddress.containsKey(address) ? ".overrides allows" : " allows");
        }
        int onListener = countByListener.getOrDefault(listener, 0);
        if (onListener >= maxByListener.getOrDefault(listener, Integer.MAX_VALUE)) {
            return "the listener " + listener + " has " + onListener
                    + " connections, all that its max.connections allows";
        }
        if (totalCount >= maxTotal && !isReservedForBrokers(listener)) {
            return "the broker has " + totalCount
                    + " connections, all that max.connections and its limit on open files allow";
        }
        return null;
    }

    private boolean isReservedForBrokers(String listener) {
        return hasOtherListeners && listener.equals(interBrokerListener);
    }

    private void addToCounts(String listener, InetAddress address, int change) {
        totalCount += change;
        countByListener.merge(listener, change, Integer::sum);
        countByAddress.merge(address, change, (had, more) -> had + more == 0 ? null : had + more);
    }

    private static InetAddress[] addressesOf(String host) {
        try {
            return InetAddress.getAllByName(host);
        } catch (UnknownHostException e) {
            throw new StartupException(
                    "max.connections.per.ip.overrides names " + host + ", which has no address.",
                    "Correct the name, or give the address itself.",
                    e);
        }
    }

    /** One {@code max.connection.creation.rate}: after a burst, it spaces connections evenly. Not thread-safe. */
    private static final class ConnectionRate {
        private final long intervalNanos;
        private final long burstNanos;
        /** The time that the counted connections take at the allowed rate, as of {@link #countedNanos}. */
        private long backlogNanos;

        private long countedNanos;

        /** As in Kafka, a rate of 0 still lets one connection through in each quota window. */
        ConnectionRate(int perSecond, BrokerConfig config) {
            long windowNanos = TimeUnit.SECONDS.toNanos(config.get(Settings.QUOTA_WINDOW_SIZE_SECONDS));
            intervalNanos = perSecond == 0 ? windowNanos : TimeUnit.SECONDS.toNanos(1) / perSecond;
            burstNanos = windowNanos * Math.max(1, config.get(Settings.QUOTA_WINDOW_NUM) - 1);
        }

        /** How long one more connection would have to wait. */
        long waitMs(long nowNanos) {
            return TimeUnit.NANOSECONDS.toMillis(Math.max(0, backlogAt(nowNanos) + intervalNanos - burstNanos));
        }

        void count(long nowNanos) {
            backlogNanos = backlogAt(nowNanos) + intervalNanos;
            countedNanos = nowNanos;
        }

        private long backlogAt(long nowNanos) {
            return backlogNanos == 0 ? 0 : Math.max(0, backlogNanos - (nowNanos - countedNanos));
        }
    }
}
