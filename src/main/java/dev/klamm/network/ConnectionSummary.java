package dev.klamm.network;

import java.net.InetSocketAddress;
import java.time.Instant;

/** One open connection, for operators. The client id and the software are as the client sent them, or empty. */
public record ConnectionSummary(
        String listener,
        InetSocketAddress address,
        String clientId,
        String software,
        String softwareVersion,
        long receivedBytes,
        long sentBytes,
        Instant since) {}
