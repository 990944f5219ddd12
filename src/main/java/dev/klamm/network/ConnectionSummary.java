package dev.klamm.network;

import java.net.InetSocketAddress;
import java.time.Instant;

/**
 * One open connection, as an operator would list it. The client id and the software are the client's own words, and empty
 * where it gave none.
 */
public record ConnectionSummary(
        String listener,
        InetSocketAddress address,
        String clientId,
        String software,
        String softwareVersion,
        long receivedBytes,
        long sentBytes,
        Instant since) {}
