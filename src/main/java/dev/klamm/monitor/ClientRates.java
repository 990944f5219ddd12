package dev.klamm.monitor;

import java.util.List;

/** The rates of one broker's clients in its last step of sampling. A client stays listed until its entry expires. */
public record ClientRates(List<Client> clients) {
    /** {@code throttledFraction} is the time that quotas made its connections wait, summed, for each second. */
    public record Client(
            String user,
            String clientId,
            double requestsPerSecond,
            double recordsInPerSecond,
            double bytesInPerSecond,
            double bytesOutPerSecond,
            double throttledFraction) {}
}
