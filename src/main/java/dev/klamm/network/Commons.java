package dev.klamm.network;

import dev.klamm.peer.BrokerSecrets;
import dev.klamm.quota.Quotas;
import java.util.function.Predicate;

/** What all connections of a broker draw on, whatever their listener and their event loop. */
record Commons(
        Quotas quotas,
        Seats seats,
        BrokerSecrets secrets,
        HugeFrames hugeFrames,
        Predicate<ClientConnection> brokers) {}
