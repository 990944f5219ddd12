package dev.klamm.monitor;

import dev.klamm.metrics.ClientTraffic;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Turns the clients' counts into rates since the last sample, and lets idle clients expire. */
final class ClientSampler {
    private record Totals(long requests, long recordsIn, long bytesIn, long bytesOut, long throttledMs) {
        static final Totals ZERO = new Totals(0, 0, 0, 0, 0);

        static Totals of(ClientTraffic.Counts counts) {
            return new Totals(
                    counts.requests().value(),
                    counts.recordsIn().value(),
                    counts.bytesIn().value(),
                    counts.bytesOut().value(),
                    counts.throttledMs().value());
        }
    }

    private final ClientTraffic traffic;
    private long lastNanos;
    private Map<ClientTraffic.Counts, Totals> lastTotals = new HashMap<>();
    private ClientRates rates = new ClientRates(List.of());

    ClientSampler(ClientTraffic traffic, long nowNanos) {
        this.traffic = traffic;
        lastNanos = nowNanos;
        traffic.forEach((key, counts) -> lastTotals.put(counts, Totals.of(counts)));
    }

    ClientRates rates() {
        return rates;
    }

    void sample(long nowNanos) {
        traffic.expireIdle(nowNanos);
        double seconds = (double) (nowNanos - lastNanos) / 1e9;
        Map<ClientTraffic.Counts, Totals> totals = new HashMap<>();
        List<ClientRates.Client> clients = new ArrayList<>();
        traffic.forEach((key, counts) -> {
            Totals now = Totals.of(counts);
            Totals before = lastTotals.getOrDefault(counts, Totals.ZERO);
            totals.put(counts, now);
            clients.add(new ClientRates.Client(
                    key.user(),
                    key.clientId(),
                    (double) (now.requests - before.requests) / seconds,
                    (double) (now.recordsIn - before.recordsIn) / seconds,
                    (double) (now.bytesIn - before.bytesIn) / seconds,
                    (double) (now.bytesOut - before.bytesOut) / seconds,
                    (double) (now.throttledMs - before.throttledMs) / 1000 / seconds));
        });
        lastNanos = nowNanos;
        lastTotals = totals;
        rates = new ClientRates(clients);
    }
}
